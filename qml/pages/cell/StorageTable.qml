import QtQuick
import Laneway
import "../../controls"
import "../../theme"

// The largest queues, how they grow, and what keeps their messages.
DataTable {
    id: root

    property var storage: []

    name: "storage"
    maxRows: 7
    emptyIcon: "queues"
    emptyTitle: qsTr("Nothing is known to be stored")
    onActivated: row => Navigator.open("/queue", { queue: row.queue })

    list: PagedList {
        keys: ["queue"]
        items: root.storage
    }

    TableColumn {
        title: qsTr("Queue")
        width: 130
        stretch: 2
        text: row => row.queue
    }
    TableColumn {
        title: qsTr("Stored")
        width: 64
        numeric: true
        text: row => Format.bytes(row.bytes)
    }
    TableColumn {
        title: qsTr("Growth")
        width: 110
        optional: 1
        numeric: true
        text: row => Format.growth(row.bytesPerDay)
        tone: row => row.bytesPerDay > 0 ? "" : "muted"
    }
    TableColumn {
        title: qsTr("Retention")
        width: 180
        stretch: 4
        optional: 2
        text: row => row.retention
        tone: () => "muted"
    }
    TableColumn {
        title: qsTr("Pinned by")
        width: 100
        stretch: 1

        cell: TableCell {
            id: cell

            Link {
                anchors.verticalCenter: parent.verticalCenter
                width: Math.min(implicitWidth, cell.width)
                visible: !!cell.row.pinnedBy
                text: Format.oneLine(Format.group(cell.row.pinnedBy))
                tone: "warning"
                place: Navigator.placeOf("/group", { queue: cell.row.queue, group: cell.row.pinnedBy })
            }
        }
    }
}
