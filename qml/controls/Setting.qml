import QtQuick
import QtQuick.Layouts
import "../theme"

// A setting's name and meaning, with its children at the right.
RowLayout {
    id: root

    property string label
    property string help
    // What the API calls it.
    property string name

    Layout.fillHeight: false
    objectName: "setting:" + label
    spacing: Theme.gap

    ColumnLayout {
        spacing: 2

        RowLayout {
            Label { text: root.label }
            Label {
                Layout.fillWidth: true
                text: root.name
                tone: "muted"
                mono: true
            }
        }
        Paragraph {
            text: root.help
            tone: "muted"
            small: true
        }
    }
}
