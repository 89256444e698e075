import QtQuick
import QtQuick.Layouts
import QtQuick.Templates as T
import "../theme"

// A question that must be answered first. Writes to a cell go through Actions instead.
Popup {
    id: root

    property string title
    default property alias content: body.data
    property alias buttons: buttonRow.data

    parent: T.Overlay.overlay
    anchors.centerIn: parent
    width: 440
    padding: Theme.gapLarge
    modal: true
    focus: true

    contentItem: ColumnLayout {
        spacing: Theme.gap
        Accessible.role: Accessible.Dialog
        Accessible.name: root.title

        Heading {
            text: root.title
            wraps: true
        }
        ColumnLayout {
            id: body
            spacing: Theme.gap
        }
        RowLayout {
            id: buttonRow
            Layout.topMargin: Theme.gapSmall
            Layout.alignment: Qt.AlignRight
            spacing: 8
        }
    }
}
