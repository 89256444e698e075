import QtQuick
import QtQuick.Layouts
import "../theme"

// Buttons that wrap to their layout's width.
Flow {
    Layout.fillWidth: true
    spacing: Theme.gapSmall
}
