import QtQuick
import Laneway
import "../../controls"
import "../../theme"

// Key/value entries.
DataTable {
    id: root

    // Null while it is not wanted.
    property var filter: null
    readonly property bool narrowed: Object.values(filter ?? {}).some(value => !!value)

    name: "entries"
    emptyIcon: narrowed ? "search" : "state"
    emptyTitle: narrowed ? qsTr("No key matches") : qsTr("No entries")
    emptyText: qsTr("Consumers can keep state here, in the same commit as their acks.")
    onActivated: row => Navigator.amend({ "in": row.namespace, key: row.key })

    list: PagedList {
        path: root.filter ? "kv" : ""
        keys: ["namespace", "key"]
        query: root.filter ?? {}
    }

    TableColumn {
        title: qsTr("Key")
        width: 140
        stretch: 2
        mono: true
        text: row => row.key
    }
    TableColumn {
        title: qsTr("Namespace")
        width: 110
        stretch: 1
        optional: 1
        text: row => row.namespace
    }
    PayloadColumn { title: qsTr("Value") }
    TableColumn {
        title: qsTr("Updated")
        width: 84
        optional: 2
        numeric: true
        text: row => Format.ago(row.updatedAt)
    }
    TableColumn {
        title: qsTr("Expires")
        width: 80
        optional: 3
        numeric: true
        text: row => row.expiresAt ? Format.ago(row.expiresAt) : qsTr("Never")
        tone: row => row.expiresAt ? "" : "muted"
    }
}
