import QtQuick
import QtQuick.Layouts
import Laneway
import "../../controls"
import "../../theme"

// The names that traces are recorded under, or the traces of one name or one message.
ColumnLayout {
    id: root

    // The place's parameters; null while it is not wanted.
    property var params: null
    readonly property string name: params?.name ?? ""
    readonly property string transactionId: params?.transactionId ?? ""
    readonly property bool showsNames: name === "" && transactionId === ""
    readonly property Feed feed: showsNames ? names : traces
    // The trace to show in the panel; null for none.
    readonly property var opened: !showsNames && params?.trace ? table.selected : null

    spacing: Theme.gap

    Filters {
        TextFilter {
            visible: root.showsNames
            placeholderText: qsTr("Search trace names")
            value: root.params?.q ?? ""
        }
        FilterChip {
            Layout.maximumWidth: 400
            label: root.name ? qsTr("Name") : qsTr("Transaction id")
            parameter: root.name ? "name" : "transactionId"
            value: root.name || root.transactionId
        }
        Spacer { visible: !root.showsNames }
    }

    DataTable {
        visible: root.showsNames
        name: "traceNames"
        emptyIcon: "activity"
        emptyTitle: root.params?.q ? qsTr("No name matches") : qsTr("No named traces")
        emptyText: qsTr("Consumers record traces with POST /api/v1/traces. A message’s own are in its panel.")
        onActivated: row => Navigator.open("/messages", { tab: "traces", name: row.name })

        list: PagedList {
            id: names
            path: root.params && root.showsNames ? "trace-names" : ""
            keys: ["name"]
            query: ({ q: root.params?.q })
        }

        TableColumn {
            title: qsTr("Name")
            width: 140
            stretch: 1
            mono: true
            text: row => row.name
        }
        TableColumn {
            title: qsTr("Traces")
            numeric: true
            text: row => Format.number(row.traces)
        }
        TableColumn {
            title: qsTr("Last seen")
            numeric: true
            text: row => Format.ago(row.lastSeen)
        }
    }

    DataTable {
        id: table
        visible: !root.showsNames
        name: "traces"
        selectedKey: root.params?.trace ?? ""
        emptyIcon: "activity"
        emptyTitle: qsTr("No traces were recorded for it")
        onActivated: row => {
            selected = row
            Navigator.amend({ trace: row.id })
        }

        list: PagedList {
            id: traces
            path: root.showsNames ? "" : "traces"
            keys: ["id"]
            query: root.name ? { name: root.name }
                             : { queue: root.params?.queue, partition: root.params?.partition, transactionId: root.transactionId }
        }

        TableColumn {
            title: qsTr("Time")
            width: 136
            text: row => Format.preciseTime(row.createdAt).slice(0, 19)
        }
        TableColumn {
            title: qsTr("Event")
            width: 80
            stretch: 1
            text: row => row.eventType
        }
        TableColumn {
            title: qsTr("Queue")
            width: 120
            stretch: 1
            optional: 2
            text: row => row.queue
        }
        TableColumn {
            title: qsTr("Group")
            optional: 1
            text: row => Format.group(row.group)
        }
        PayloadColumn {
            title: qsTr("Data")
            text: row => row.data.slice(0, 200)
        }
    }
}
