import QtQuick
import Laneway
import "../../controls"
import "../../theme"

// The backends, slots and prepared transactions that keep vacuum from removing dead rows.
DataTable {
    id: root

    property var holders: []

    name: "vacuumHolders"
    maxRows: 4
    clickable: false

    list: PagedList {
        keys: ["kind", "name"]
        items: root.holders
    }

    TableColumn {
        title: qsTr("Holder")
        width: 190
        stretch: 1

        cell: TableCell {
            id: cell

            Status {
                anchors.fill: parent
                label: Format.words(cell.row.kind ?? "")
                detail: cell.row.name ?? ""
                tone: "warning"
            }
        }
    }
    TableColumn {
        title: qsTr("Detail")
        width: 160
        stretch: 4
        optional: 1
        mono: true
        text: row => row.detail
    }
    TableColumn {
        title: qsTr("For")
        width: 60
        numeric: true
        text: row => Format.duration(row.ageSeconds)
    }
    TableColumn {
        title: qsTr("Transactions ago")
        width: 112
        optional: 2
        numeric: true
        text: row => Format.number(row.ageTransactions)
    }
}
