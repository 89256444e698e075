import QtQuick
import Laneway
import "../theme"

// A Strip whose cursor can be dragged, or moved with the arrow keys and Return.
Item {
    id: root

    property var strip: null
    property string label
    // The offset that the user is moving the cursor to; -1 while they are not.
    property real wanted: -1
    // The strip as it was when they began, so that new messages do not shift it under them.
    property var frozen: null
    readonly property bool movable: Session.canWrite && bar.head > bar.tail

    signal seekWanted(offset: real)

    function moveTo(offset: real) {
        frozen = frozen ?? strip
        wanted = Math.max(bar.tail, Math.min(bar.head, offset))
    }

    function finish(accepted: bool) {
        const offset = wanted
        const moved = frozen && offset !== frozen.cursor
        wanted = -1
        frozen = null
        if (accepted && moved)
            seekWanted(offset)
    }

    objectName: "strip:" + label

    Strip {
        id: bar
        anchors.fill: parent
        strip: root.frozen ?? root.strip
        barHeight: 12
    }
    MouseArea {
        id: handle
        x: (root.wanted >= 0 ? bar.xOf(root.wanted) : bar.cursorX) - width / 2
        width: 20
        height: root.height
        visible: root.movable
        objectName: "cursor:" + root.label
        hoverEnabled: true
        preventStealing: true
        activeFocusOnTab: true
        cursorShape: Qt.SizeHorCursor
        Accessible.role: Accessible.Slider
        Accessible.name: qsTr("Cursor of %1").arg(root.label)
        onPositionChanged: mouse => {
            if (pressed)
                root.moveTo(bar.offsetAt(mapToItem(bar, mouse.x, 0).x))
        }
        onReleased: root.finish(true)
        onCanceled: root.finish(false)
        onActiveFocusChanged: if (!activeFocus) root.finish(false)
        Keys.onPressed: event => {
            const from = root.wanted >= 0 ? root.wanted : root.strip.cursor
            const leap = Math.ceil((bar.head - bar.tail) / 10)
            event.accepted = true
            switch (event.key) {
            case Qt.Key_Left: return root.moveTo(from - 1)
            case Qt.Key_Right: return root.moveTo(from + 1)
            case Qt.Key_PageUp: return root.moveTo(from - leap)
            case Qt.Key_PageDown: return root.moveTo(from + leap)
            case Qt.Key_Home: return root.moveTo(bar.tail)
            case Qt.Key_End: return root.moveTo(bar.head)
            case Qt.Key_Return:
            case Qt.Key_Enter: return root.finish(true)
            }
            event.accepted = false
        }

        Rectangle {
            anchors.centerIn: parent
            width: 8
            height: 22
            radius: 4
            color: handle.containsMouse || root.wanted >= 0 ? Theme.accent : Theme.text
            border.width: 1
            border.color: Theme.surface

            FocusRing { visible: handle.activeFocus }
        }
        Rectangle {
            x: handle.x > root.width / 2 ? -width : handle.width
            anchors.verticalCenter: parent.verticalCenter
            width: readout.width + 12
            height: 22
            radius: 4
            visible: root.wanted >= 0
            color: Theme.accent

            Label {
                id: readout
                anchors.centerIn: parent
                text: Format.number(root.wanted)
                color: Theme.accentText
                strong: true
            }
        }
    }
}
