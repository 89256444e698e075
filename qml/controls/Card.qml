import QtQuick
import QtQuick.Layouts
import "../theme"

// A surface with a column of content, under a heading if it has a title.
Rectangle {
    id: root

    property string title
    // What stands at the right of the heading.
    property alias extras: header.data
    default property alias content: column.data
    property int padding: 14
    property alias spacing: column.spacing

    Layout.fillWidth: true
    implicitHeight: column.implicitHeight + 2 * padding
    radius: Theme.radiusLarge
    color: Theme.surface
    border.color: Theme.border

    ColumnLayout {
        id: column
        anchors.fill: parent
        anchors.margins: root.padding
        spacing: 8

        RowLayout {
            id: header
            Layout.fillHeight: false
            visible: root.title !== ""
            spacing: Theme.gap

            Heading { text: root.title }
        }
    }
}
