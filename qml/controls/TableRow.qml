import QtQuick
import "../theme"

// One row of a DataTable.
Item {
    id: root

    required property int index
    // Null while its page is being read again.
    required property var row
    required property string key
    required property bool gone
    // The TableColumns.
    property var columns: []
    property bool selected: false
    property bool focused: false
    property bool clickable: true
    property bool pooled: false
    // The last row it had, so that no cell's binding meets null.
    property var kept: null

    signal clicked

    onRowChanged: if (row) kept = row
    Component.onCompleted: if (row) kept = row
    ListView.onPooled: pooled = true
    ListView.onReused: pooled = false
    Accessible.role: Accessible.Row
    Accessible.name: key
    Accessible.selected: selected
    Accessible.onPressAction: clicked()

    Rectangle {
        anchors.fill: parent
        color: root.selected ? Theme.selected : mouse.containsMouse && root.clickable ? Theme.faint(Theme.raised, 0.7) : "transparent"
        border.width: root.focused ? 2 : 0
        border.color: Theme.accent
    }
    Divider {
        width: parent.width
        visible: root.index > 0 && !root.focused
    }
    Rectangle {
        x: 12
        width: parent.width / 3
        height: 8
        radius: 4
        anchors.verticalCenter: parent.verticalCenter
        visible: !root.row
        color: Theme.raised
    }
    MouseArea {
        id: mouse
        anchors.fill: parent
        hoverEnabled: true
        cursorShape: root.clickable ? Qt.PointingHandCursor : Qt.ArrowCursor
        onClicked: root.clicked()

        Repeater {
            model: root.kept ? root.columns.length : 0

            Item {
                id: cell

                required property int index
                readonly property TableColumn column: root.columns[index]

                x: column.x
                width: column.shownWidth
                height: root.height
                visible: column.shown && !!root.row
                opacity: root.gone ? 0.4 : 1

                Label {
                    anchors.fill: parent
                    visible: !cell.column.cell
                    text: cell.column.shown && cell.column.text ? Format.oneLine(cell.column.text.call(null, root.kept)) : ""
                    tone: cell.column.tone ? cell.column.tone.call(null, root.kept) ?? "" : ""
                    mono: cell.column.mono
                    horizontalAlignment: cell.column.numeric ? Text.AlignRight : Text.AlignLeft
                }
                CellSlot {
                    anchors.fill: parent
                    row: root.kept
                    active: cell.column.shown && cell.column.cell !== null
                    sourceComponent: cell.column.cell
                }
            }
        }
    }
}
