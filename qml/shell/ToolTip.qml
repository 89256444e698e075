import QtQuick
import QtQuick.Templates as T
import "../theme"
import "../controls"

// The window's one tooltip. It takes no input, so it never comes between the pointer and its item.
Floating {
    id: root

    readonly property Item target: Tips.target
    property bool due: false

    parent: T.Overlay.overlay
    z: 1000
    width: label.width + 18
    height: label.height + 12
    visible: due && target !== null && target.visible
    objectName: "tooltip"
    onTargetChanged: {
        due = false
        delay.restart()
    }

    Timer {
        id: delay
        interval: 450
        onTriggered: {
            if (!root.target)
                return
            const corner = root.target.mapToItem(root.parent, 0, 0)
            const below = corner.y + root.target.height + 6
            root.x = Math.round(Math.max(8, Math.min(corner.x, root.parent.width - root.width - 8)))
            root.y = Math.round(below + root.height < root.parent.height ? below : corner.y - root.height - 6)
            root.due = true
        }
    }
    Label {
        id: label
        anchors.centerIn: parent
        width: Math.min(implicitWidth, 440)
        text: Tips.text.slice(0, 1500)
        tip: ""
        small: true
        wraps: true
    }
}
