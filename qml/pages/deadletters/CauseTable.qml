import QtQuick
import QtQuick.Layouts
import "../../controls"
import "../../theme"

// Why dead letters failed, the commonest cause first.
DataTable {
    id: root

    // While it is steady it keeps its height, so that what is below stays put.
    property bool steady: false
    property int rows: 0

    function follow() {
        if (!steady || rows === 0 || count === 0)
            rows = Math.min(count, 4)
    }

    Layout.preferredHeight: implicitHeight + rowHeight * (rows - Math.min(count, maxRows))
    name: "causes"
    maxRows: 4
    onCountChanged: follow()
    onSteadyChanged: follow()

    TableColumn {
        title: qsTr("Cause")
        width: 300
        stretch: 8
        mono: true
        text: row => row.text || qsTr("No error given")
    }
    TableColumn {
        title: qsTr("Queue")
        width: 110
        stretch: 1
        optional: 5
        text: row => row.queues.join(", ")
    }
    TableColumn {
        title: qsTr("Group")
        width: 84
        stretch: 1
        optional: 2
        text: row => row.groups.map(Format.group).join(", ")
    }
    TableColumn {
        title: qsTr("Messages")
        width: 68
        numeric: true
        text: row => Format.number(row.count)
    }
    TableColumn {
        title: qsTr("Partitions")
        width: 68
        optional: 4
        numeric: true
        text: row => Format.number(row.partitions)
    }
    TableColumn {
        title: qsTr("24 h")
        width: 96
        optional: 3

        cell: TableCell {
            id: hours

            readonly property var counts: row.hourly ?? []
            readonly property real most: counts.reduce((top, each) => Math.max(top, each), 1)

            Accessible.role: Accessible.Chart
            Accessible.name: qsTr("%1 in the last 24 hours").arg(Format.number(counts.reduce((sum, each) => sum + each, 0)))

            Repeater {
                model: hours.counts.length

                Rectangle {
                    required property int index

                    x: index * 4
                    y: Math.round(hours.height / 2) + 8 - height
                    width: 3
                    height: hours.counts[index] ? Math.round(3 + 13 * hours.counts[index] / hours.most) : 1
                    color: hours.row.arriving ? Theme.critical : Theme.muted
                }
            }
        }
    }
    TableColumn {
        title: qsTr("Latest")
        width: 136
        optional: 1

        cell: TableCell {
            id: latest

            Status {
                anchors.fill: parent
                visible: !!latest.row.arriving
                label: qsTr("Still arriving")
                tone: "critical"
            }
            Label {
                anchors.fill: parent
                visible: !latest.row.arriving
                text: qsTr("Stopped %1").arg(Format.ago(latest.row.lastSeen))
                tone: "muted"
            }
        }
    }
}
