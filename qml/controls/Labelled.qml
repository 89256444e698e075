import QtQuick
import QtQuick.Layouts

// A field under its name, and over its help or, when there is one, its error.
ColumnLayout {
    id: root

    property string label
    property string help
    property string error
    default property alias content: slot.data

    Layout.fillWidth: true
    Layout.fillHeight: false
    Layout.preferredWidth: 100
    Layout.alignment: Qt.AlignTop
    spacing: 4

    Label {
        Layout.fillWidth: true
        text: root.label
        font.weight: Font.Medium
        Accessible.ignored: true
    }
    ColumnLayout {
        id: slot
        spacing: 4
    }
    Paragraph {
        text: root.error || root.help
        tone: root.error ? "critical" : "muted"
        small: true
    }
}
