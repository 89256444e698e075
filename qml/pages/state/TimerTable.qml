import QtQuick
import Laneway
import "../../controls"
import "../../theme"

// Pending timers and delayed pushes, the soonest first.
DataTable {
    id: root

    // Null while it is not wanted.
    property var filter: null
    readonly property bool narrowed: Object.values(filter ?? {}).some(value => !!value)

    name: "timers"
    emptyIcon: narrowed ? "search" : "state"
    emptyTitle: narrowed ? qsTr("No timer matches") : qsTr("No pending timers")
    emptyText: qsTr("A timer or a delayed push waits here until its message is due.")
    onActivated: row => Navigator.amend({ "in": row.queue, id: row.id })

    list: PagedList {
        path: root.filter ? "timers" : ""
        keys: ["id"]
        restless: true
        query: root.filter ?? {}
    }

    TableColumn {
        title: qsTr("Key")
        width: 140
        stretch: 2
        mono: true
        text: row => row.key ?? qsTr("Delayed push")
        tone: row => Format.isKnown(row.key) ? "" : "muted"
    }
    TableColumn {
        title: qsTr("Queue")
        width: 130
        stretch: 1
        optional: 2
        text: row => row.queue
    }
    TableColumn {
        title: qsTr("Partition")
        width: 110
        stretch: 1
        optional: 1
        mono: true
        text: row => row.partition
    }
    TableColumn {
        title: qsTr("Due")
        width: 80
        numeric: true
        text: row => Format.ago(row.deliverAt)
        tone: row => row.lastError ? "critical" : ""
    }
    PayloadColumn {}
}
