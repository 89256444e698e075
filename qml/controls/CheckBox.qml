import QtQuick
import QtQuick.Templates as T
import "../theme"

T.CheckBox {
    id: root

    implicitWidth: implicitContentWidth + leftPadding
    implicitHeight: Math.max(implicitContentHeight, 20)
    leftPadding: text ? 24 : 16
    focusPolicy: Qt.TabFocus
    opacity: enabled ? 1 : 0.6
    Accessible.name: text

    indicator: Rectangle {
        y: 2
        width: 16
        height: 16
        radius: 4
        color: root.checked ? Theme.accent : Theme.surface
        border.color: root.checked ? Theme.accent : Theme.muted

        Icon {
            anchors.centerIn: parent
            visible: root.checked
            name: "check"
            size: 14
            color: Theme.accentText
        }
        FocusRing { visible: root.visualFocus }
    }

    contentItem: Label {
        text: root.text
        wraps: true
    }
}
