import QtQuick
import QtQuick.Layouts
import "../theme"

// Figures in one row, or in two where there is no room.
GridLayout {
    Layout.fillWidth: true
    Layout.fillHeight: false
    columns: parent && parent.width / children.length >= 112 ? children.length : Math.ceil(children.length / 2)
    columnSpacing: Theme.gap
    rowSpacing: Theme.gap
}
