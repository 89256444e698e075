import QtQuick

// A column that shows a Why or a Verdict.
TableColumn {
    id: root

    // The member of the row that holds it.
    property string member

    width: 130
    stretch: 2

    cell: TableCell {
        id: cell

        Status {
            anchors.fill: parent
            of: cell.row[root.member] ?? null
        }
    }
}
