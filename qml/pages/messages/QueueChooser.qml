import QtQuick
import Laneway
import "../../controls"
import "../../theme"

// The queues, for a place that names none.
DataTable {
    id: root

    property bool active: false

    name: "queueChooser"
    emptyIcon: "messages"
    emptyTitle: qsTr("No queues yet")
    emptyText: qsTr("A queue is made by the first push to it.")
    onActivated: row => Navigator.open("/messages", { queue: row.queue, tab: Navigator.params.tab, q: Navigator.params.q })

    emptyContent: FirstSteps {}

    list: PagedList {
        path: root.active ? "queues" : ""
        keys: ["queue"]
        sort: "name"
    }

    TableColumn {
        title: qsTr("Choose a queue")
        width: 140
        stretch: 1
        sort: "name"
        text: row => row.queue
    }
    TableColumn {
        title: qsTr("Partitions")
        sort: "partitions"
        numeric: true
        text: row => Format.number(row.partitions)
    }
    TableColumn {
        title: qsTr("Messages")
        sort: "messages"
        numeric: true
        text: row => Format.number(row.messages)
    }
}
