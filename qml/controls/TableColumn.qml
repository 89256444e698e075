import QtQuick

// A column of a DataTable.
QtObject {
    property string title
    // The least width. Columns share the rest by their `stretch`.
    property int width: 100
    property real stretch: 0
    // When there is no room, the columns with the highest number go first. Those with 0 stay.
    property int optional: 0
    // Whether the page wants it at all.
    property bool enabled: true
    // The API's name for this order, if the list can be sorted by it.
    property string sort
    // Figures stand at the right, and sort from the largest.
    property bool numeric: false
    property bool mono: false
    // Functions of the row. `cell`, a TableCell, takes their place.
    property var text: null
    property var tone: null
    property Component cell: null

    // Set by the table.
    property bool shown: true
    property real x: 0
    property real shownWidth: width
}
