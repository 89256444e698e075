import QtQuick
import Laneway
import "../../controls"
import "../../theme"

// Message rows, each of which opens in the panel. Its list has the keys `offset` and `partition`.
DataTable {
    id: root

    // That of the open message; null for none.
    property var address: null
    property bool showsPartition: true

    selectedKey: address ? address.offset + "\n" + address.partition : ""
    onActivated: row => Navigator.amend({ open: row.offset + ":" + row.partition })

    TableColumn {
        title: qsTr("Pushed")
        width: 136
        optional: 1
        text: row => Format.preciseTime(row.createdAt).slice(0, 19)
    }
    TableColumn {
        title: qsTr("Partition")
        enabled: root.showsPartition
        width: 110
        stretch: 1
        mono: true
        text: row => row.partition
    }
    TableColumn {
        title: qsTr("Offset")
        width: 64
        numeric: true
        text: row => Format.number(row.offset)
    }
    PayloadColumn { stretch: 6 }
    TableColumn {
        title: qsTr("Size")
        width: 56
        optional: 2
        numeric: true
        text: row => Format.bytes(row.payloadBytes)
    }
}
