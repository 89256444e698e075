import QtQuick
import QtQuick.Layouts
import "../theme"

// A setting's name and meaning, with its children at the right.
RowLayout {
    id: root

    property string label
    property string help

    Layout.fillHeight: false
    objectName: "setting:" + label
    spacing: Theme.gap

    ColumnLayout {
        spacing: 2

        Paragraph { text: root.label }
        Paragraph {
            text: root.help
            tone: "muted"
            small: true
        }
    }
}
