import QtQuick
import QtQuick.Layouts
import "../theme"

Rectangle {
    id: root

    // From 0 to 1; negative when it is not known.
    property real value: -1
    property string tone: "info"
    property real sweep

    Layout.fillWidth: true
    implicitHeight: 5
    radius: height / 2
    color: Theme.border
    Accessible.role: Accessible.ProgressBar

    NumberAnimation on sweep {
        running: root.value < 0 && root.visible
        from: -0.3
        to: 1
        duration: 1300
        loops: Animation.Infinite
    }

    Rectangle {
        x: root.value < 0 ? Math.max(0, root.sweep) * root.width : 0
        width: (root.value < 0 ? Math.min(1, root.sweep + 0.3) : Math.min(1, root.value)) * root.width - x
        height: root.height
        radius: root.radius
        color: Theme.tone(root.tone)
    }
}
