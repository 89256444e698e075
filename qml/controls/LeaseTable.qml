import QtQuick
import QtQuick.Layouts
import Laneway
import "../theme"

// Live leases, each with its Release and Extend.
DataTable {
    id: root

    // `queue`, `group` and `partition`, any of which may be missing.
    property var filter: ({})
    readonly property var params: Navigator.params

    name: "leases"
    sortsPlace: true
    emptyIcon: "leases"
    emptyTitle: qsTr("No leases")
    emptyText: qsTr("A worker holds a lease from its pop until its ack.")
    onActivated: row => Navigator.open("/partition", { queue: row.queue, partition: row.partition, group: row.group })

    list: PagedList {
        path: root.visible ? "leases" : ""
        keys: ["leaseId", "queue", "partition"]
        restless: true
        query: root.filter
        sort: root.params.sort ?? "startedAt"
        order: root.params.order ?? "asc"
    }

    TableColumn {
        title: qsTr("Partition")
        width: 110
        stretch: 1
        mono: true
        text: row => row.partition
    }
    TableColumn {
        title: qsTr("Group")
        width: 84
        optional: 2
        stretch: 1
        text: row => Format.group(row.group)
    }
    TableColumn {
        title: qsTr("Queue")
        optional: 5
        stretch: 1
        enabled: !root.filter.queue
        text: row => row.queue
        tone: () => "muted"
    }
    TableColumn {
        title: qsTr("Holder")
        width: 84
        optional: 1
        stretch: 1
        mono: true
        text: row => row.worker ?? Format.unknown
    }
    TableColumn {
        title: qsTr("Offsets")
        width: 70
        stretch: 1
        optional: 6
        numeric: true
        text: row => Format.number(row.fromOffset) + (row.toOffset > row.fromOffset ? "–" + Format.number(row.toOffset) : "")
    }
    TableColumn {
        title: qsTr("Deliveries")
        width: 64
        optional: 4
        numeric: true
        text: row => Format.number(row.deliveries)
        tone: row => row.deliveries > 1 ? "warning" : ""
    }
    TableColumn {
        title: qsTr("Started")
        width: 68
        optional: 3
        numeric: true
        sort: "startedAt"
        text: row => Format.ago(row.startedAt)
    }
    TableColumn {
        title: qsTr("Time left")
        width: 64
        numeric: true
        sort: "expiresAt"
        text: row => Format.secondsSince(row.expiresAt) < 0 ? Format.duration(-Format.secondsSince(row.expiresAt)) : qsTr("ended")
    }
    TableColumn {
        width: 140

        cell: TableCell {
            id: cell

            RowLayout {
                anchors.right: parent.right
                anchors.verticalCenter: parent.verticalCenter
                spacing: 2

                ActionButton {
                    implicitHeight: 26
                    kind: "quiet"
                    text: qsTr("Release")
                    request: ({ action: "releaseLease", leaseId: cell.row.leaseId })
                }
                ActionButton {
                    implicitHeight: 26
                    kind: "quiet"
                    text: qsTr("Extend")
                    request: ({ action: "extendLease", leaseId: cell.row.leaseId })
                }
            }
        }
    }
}
