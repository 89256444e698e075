import QtQuick
import Laneway
import "../../controls"
import "../../theme"

// The cell's brokers and their spools.
DataTable {
    id: root

    property var brokers: []

    function spoolStatus(spool: var): var {
        if (!spool)
            return { label: qsTr("Unknown"), tone: "muted" }
        const notes = []
        if (spool.error)
            notes.push(spool.error)
        if (spool.messages > 0) {
            notes.push(qsTr("%1, %2 of %3").arg(Format.count(spool.messages, qsTr("%1 message"), qsTr("%1 messages")))
                .arg(Format.bytes(spool.bytes)).arg(Format.bytes(spool.capBytes)))
        }
        if (spool.unreplayable > 0)
            notes.push(qsTr("%1 could not be replayed").arg(Format.number(spool.unreplayable)))
        const looks = {
            empty: { label: qsTr("Empty"), tone: "muted" },
            spooling: { label: qsTr("Spooling"), tone: "warning" },
            draining: { label: qsTr("Draining"), tone: "info" },
            full: { label: qsTr("Full"), tone: "critical" }
        }
        return Object.assign({ detail: notes.join("; ") }, looks[spool.state])
    }

    name: "brokers"
    maxRows: 7
    clickable: false

    list: PagedList {
        keys: ["id"]
        items: root.brokers
    }

    TableColumn {
        title: qsTr("Broker")
        width: 130
        stretch: 2
        mono: true
        text: row => row.name
    }
    TableColumn {
        title: qsTr("State")
        width: 116

        cell: TableCell {
            id: life

            Status {
                anchors.fill: parent
                label: life.row.alive ? qsTr("Alive") : qsTr("Silent")
                detail: life.row.self ? qsTr("this one") : ""
                tone: life.row.alive ? "ok" : "critical"
            }
        }
    }
    TableColumn {
        title: qsTr("Version")
        width: 60
        optional: 1
        text: row => row.version ?? Format.unknown
    }
    TableColumn {
        title: qsTr("Started")
        width: 84
        optional: 3
        numeric: true
        text: row => Format.ago(row.startedAt)
    }
    TableColumn {
        title: qsTr("Last seen")
        width: 84
        optional: 4
        numeric: true
        text: row => Format.ago(row.lastSeen)
    }
    TableColumn {
        title: qsTr("Memory")
        width: 64
        optional: 2
        numeric: true
        text: row => Format.bytes(row.memoryBytes)
    }
    TableColumn {
        title: qsTr("Spool")
        width: 130
        stretch: 3

        cell: TableCell {
            id: spool

            Status {
                anchors.fill: parent
                of: root.spoolStatus(spool.row.spool)
            }
        }
    }
}
