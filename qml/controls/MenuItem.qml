import QtQuick
import QtQuick.Templates as T
import Laneway
import "../theme"

T.MenuItem {
    id: root

    // If set, it opens that action, and is off while the session may not write.
    property var request: null
    property string tone

    implicitWidth: 200
    implicitHeight: visible ? Theme.control : 0
    leftPadding: 10
    rightPadding: 30
    hoverEnabled: true
    visible: !request || !Account.hidesWrites
    enabled: !request || Session.canWrite
    Accessible.name: text
    onTriggered: if (request) Actions.open(request)

    contentItem: Label {
        text: root.text
        tone: root.enabled ? root.tone : "muted"
    }

    background: Rectangle {
        radius: Theme.radius - 1
        color: root.enabled && (root.highlighted || root.hovered) ? Theme.selected : "transparent"

        Icon {
            x: parent.width - width - 8
            anchors.verticalCenter: parent.verticalCenter
            visible: root.checked
            name: "check"
            color: Theme.accent
        }
    }

    HoverHandler {
        onHoveredChanged: Tips.offer(root, root.enabled || !root.request ? "" : Session.whyNot, hovered)
    }
}
