import QtQuick
import Laneway
import "../theme"
import "../controls"

// Shows what is announced, for a moment.
Rectangle {
    id: root

    function show(text: string) {
        label.text = text
        if (text)
            timer.restart()
    }

    width: label.width + 28
    height: label.height + 16
    visible: timer.running
    objectName: "toast"
    radius: Theme.radiusLarge
    color: Theme.text
    Accessible.role: Accessible.AlertMessage

    Timer {
        id: timer
        interval: 1500 + 50 * label.text.length
    }
    Connections {
        target: Navigator

        function onAnnounce(text: string) { root.show(text) }
    }
    Connections {
        target: Native

        function onCopied() { root.show(qsTr("Copied")) }
    }
    Label {
        id: label
        anchors.centerIn: parent
        width: Math.min(implicitWidth, 520)
        color: Theme.surface
        wraps: true
    }
}
