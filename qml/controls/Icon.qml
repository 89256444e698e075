import QtQuick
import "../theme"

// One of resources/icons.
Item {
    id: root

    property string name
    property color color: Theme.muted
    property int size: 16

    implicitWidth: size
    implicitHeight: size

    Image {
        anchors.centerIn: parent
        sourceSize.width: root.size
        sourceSize.height: root.size
        source: root.name ? "image://icon/" + root.name + "/" + String(root.color).slice(-6) : ""
    }
}
