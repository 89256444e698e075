import QtQuick
import "../theme"

// A partition's retained offsets as a bar: consumed, leased and waiting, with the cursor, and a
// tick for each dead letter.
Item {
    id: root

    // A Strip of the API.
    property var strip: null
    property int barHeight: 8
    readonly property real tail: strip?.tail ?? 0
    readonly property real head: strip?.head ?? 0
    readonly property bool hasCursor: Format.isKnown(strip?.cursor)
    readonly property real cursorX: hasCursor ? xOf(strip.cursor) : 0
    readonly property string description: !strip ? ""
        : head <= tail ? qsTr("No messages are retained")
        : qsTr("Offsets %1 to %2").arg(Format.number(tail)).arg(Format.number(head - 1))
          + (hasCursor ? qsTr(", next to deliver %1").arg(Format.number(strip.cursor)) : "")

    function xOf(offset: real): real {
        return head > tail ? Math.round(width * Math.max(0, Math.min(1, (offset - tail) / (head - tail)))) : width
    }

    function offsetAt(x: real): real {
        return Math.round(tail + (head - tail) * Math.max(0, Math.min(1, x / width)))
    }

    implicitWidth: 160
    implicitHeight: barHeight + 8
    Accessible.role: Accessible.Graphic
    Accessible.name: description

    Rectangle {
        id: bar
        anchors.verticalCenter: parent.verticalCenter
        width: root.width
        height: root.barHeight
        radius: 2
        color: root.head > root.tail ? Theme.consumed : "transparent"
        border.color: Theme.consumed

        Rectangle {
            x: root.cursorX
            width: root.head > root.tail ? root.width - x : 0
            height: bar.height
            radius: 2
            color: Theme.waiting
        }
        Rectangle {
            x: Math.min(root.cursorX, root.width - width)
            width: Format.isKnown(root.strip?.leaseEnd) ? Math.max(5, root.xOf(root.strip.leaseEnd) - root.cursorX) : 0
            height: bar.height
            color: Theme.leased
        }
        Repeater {
            model: root.strip?.deadLetters?.length ?? 0

            Rectangle {
                required property int index

                x: Math.min(root.xOf((root.strip?.deadLetters?.[index] ?? 0) + 0.5), root.width - 2)
                y: -1
                width: 2
                height: bar.height + 2
                color: Theme.critical
            }
        }
        Rectangle {
            x: Math.max(0, Math.min(root.cursorX - 1, root.width - 2))
            y: -4
            width: 2
            height: bar.height + 8
            visible: root.hasCursor
            color: Theme.text
        }
    }

    HoverHandler {
        onHoveredChanged: Tips.offer(root, root.description, hovered)
    }
}
