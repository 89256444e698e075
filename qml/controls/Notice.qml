import QtQuick
import QtQuick.Layouts
import "../theme"

// A sentence that must be noticed. Children, such as a button, go beside or below it.
Rectangle {
    id: root

    // "info", "ok", "warning" or "critical".
    property string tone: "warning"
    property string title
    property string text
    default property alias buttons: buttonRow.data

    Layout.fillWidth: true
    implicitHeight: grid.implicitHeight + 20
    radius: Theme.radius
    color: Theme.faint(Theme.tone(tone), 0.09)
    border.color: Theme.faint(Theme.tone(tone), 0.35)
    Accessible.role: Accessible.AlertMessage

    Icon {
        x: 10
        y: grid.y + words.y
        name: root.tone
        color: Theme.tone(root.tone)
    }
    GridLayout {
        id: grid
        x: 34
        y: 10
        width: root.width - 44
        columns: root.width > 480 ? 2 : 1
        rowSpacing: buttonRow.implicitWidth > 0 ? 8 : 0

        ColumnLayout {
            id: words
            spacing: 2

            Paragraph {
                text: root.title
                strong: true
            }
            Paragraph { text: root.text }
        }
        RowLayout {
            id: buttonRow
            Layout.fillWidth: false
            visible: children.length > 0
            spacing: Theme.gapSmall
        }
    }
}
