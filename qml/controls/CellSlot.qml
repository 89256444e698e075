import QtQuick

// Holds one TableCell, and gives it its row.
Loader {
    property var row
}
