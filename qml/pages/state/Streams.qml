import QtQuick
import QtQuick.Layouts
import Laneway
import "../../controls"
import "../../theme"

// Stream queries, and the state and open windows of the chosen one.
ColumnLayout {
    id: root

    // Null while it is not wanted.
    property var filter: null
    // That of the chosen query; empty for none.
    property string name
    readonly property PagedList list: queries

    spacing: Theme.gap

    DataTable {
        name: "streams"
        maxRows: root.name ? 4 : 0
        selectedKey: root.name
        emptyIcon: "state"
        emptyTitle: root.filter?.q ? qsTr("No stream query matches") : qsTr("No stream queries")
        emptyText: qsTr("A stream query reads a queue, keeps windows of state and writes to another.")
        onActivated: row => Navigator.amend({ name: row.name })

        list: PagedList {
            id: queries
            path: root.filter ? "streams" : ""
            keys: ["name"]
            query: root.filter ?? {}
        }

        TableColumn {
            title: qsTr("Query")
            width: 180
            stretch: 3
            text: row => row.name
        }
        TableColumn {
            title: qsTr("Source")
            width: 110
            stretch: 1
            optional: 2
            text: row => row.sourceQueue
        }
        TableColumn {
            title: qsTr("Sink")
            width: 110
            stretch: 1
            optional: 3
            text: row => Format.setting(row.sinkQueue)
        }
        TableColumn {
            title: qsTr("State rows")
            width: 76
            optional: 1
            numeric: true
            text: row => Format.number(row.stateRows)
        }
        TableColumn {
            title: qsTr("Open windows")
            numeric: true
            text: row => Format.number(row.openWindows)
        }
        TableColumn {
            title: qsTr("Updated")
            width: 84
            optional: 4
            numeric: true
            text: row => Format.ago(row.updatedAt)
        }
    }

    RowLayout {
        Layout.fillHeight: false
        visible: root.name !== ""

        Heading { text: qsTr("State and open windows of %1").arg(Format.oneLine(root.name)) }
        ActionButton {
            text: qsTr("Delete…")
            request: ({ action: "deleteStream", name: root.name })
        }
    }
    DataTable {
        visible: root.name !== ""
        name: "streamState"
        clickable: false
        emptyIcon: "state"
        emptyTitle: qsTr("It holds no state")

        list: PagedList {
            path: root.name ? "stream-state" : ""
            keys: ["partition", "key"]
            query: ({ name: root.name })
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
            title: qsTr("Key")
            width: 120
            stretch: 1
            mono: true
            text: row => row.key
        }
        PayloadColumn {
            title: qsTr("State")
            stretch: 8
        }
        TableColumn {
            title: qsTr("Updated")
            width: 84
            optional: 2
            numeric: true
            text: row => Format.ago(row.updatedAt)
        }
    }
}
