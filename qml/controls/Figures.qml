import QtQuick
import QtQuick.Layouts
import "../theme"

// Figures in one row, or in two where there is no room.
GridLayout {
    // How many of them are visible.
    property int count: children.length

    Layout.fillWidth: true
    Layout.fillHeight: false
    columns: parent && parent.width / count >= 112 ? count : Math.ceil(count / 2)
    columnSpacing: Theme.gap
    rowSpacing: Theme.gap
}
