import QtQuick
import "../theme"

// The background of what floats over a page.
Item {
    Repeater {
        model: 4

        Rectangle {
            required property int index

            anchors.fill: parent
            anchors.margins: -2 * index - 1
            anchors.topMargin: -index
            anchors.bottomMargin: -3 * index - 2
            radius: Theme.radiusLarge + 2 * index
            color: "black"
            opacity: 0.03
        }
    }
    Rectangle {
        anchors.fill: parent
        radius: Theme.radiusLarge
        color: Theme.surface
        border.color: Theme.controlBorder
    }
}
