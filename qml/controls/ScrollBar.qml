import QtQuick
import QtQuick.Templates as T
import "../theme"

T.ScrollBar {
    id: root

    implicitWidth: 10
    implicitHeight: 10
    padding: 2
    minimumSize: 0.06
    visible: size < 0.999
    hoverEnabled: true

    contentItem: Rectangle {
        radius: 3
        color: root.pressed || root.hovered ? Theme.muted : Theme.controlBorder
    }
}
