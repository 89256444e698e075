import QtQuick

// The root of a TableColumn's `cell`. It has the cell's size.
Item {
    readonly property var row: (parent as CellSlot)?.row ?? ({})
}
