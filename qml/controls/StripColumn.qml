import QtQuick

// A column that shows the row's `strip`.
TableColumn {
    width: 130
    stretch: 1
    optional: 1

    cell: TableCell {
        id: cell

        Strip {
            anchors.fill: parent
            strip: cell.row.strip ?? null
        }
    }
}
