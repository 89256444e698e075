import QtQuick
import QtQuick.Templates as T
import Laneway
import "../theme"

// A DataTable's titles. It lays the columns out, and remembers which the user has hidden or resized.
Item {
    id: root

    // The TableColumns.
    property var columns: []
    property PagedList list
    // What the choices are remembered under.
    property string name
    // By title: a width, or 0 for hidden.
    property var chosen: name ? Preferences.recall("columns/" + name, {}) : ({})
    readonly property int inset: 12
    readonly property int gutter: 20
    readonly property var layout: {
        const least = column => chosen[column.title] || column.width
        let shown = columns.filter(column => column.enabled && chosen[column.title] !== 0)
        const spare = () => width - 2 * inset + gutter - shown.reduce((sum, column) => sum + least(column) + gutter, 0)
        while (spare() < 0 && shown.some(column => column.optional > 0)) {
            const first = shown.reduce((a, b) => b.optional >= a.optional ? b : a)
            shown = shown.filter(column => column !== first)
        }
        const share = column => chosen[column.title] && spare() >= 0 ? 0 : column.stretch
        const shares = shown.reduce((sum, column) => sum + share(column), 0) || 1
        return shown.map(column => ({ column, width: Math.max(40, Math.floor(least(column) + spare() * share(column) / shares)) }))
    }

    signal sortChosen(sort: string, order: string)

    function apply() {
        let x = inset
        for (const entry of layout) {
            entry.column.x = x
            entry.column.shownWidth = entry.width
            x += entry.width + gutter
        }
        for (const column of columns)
            column.shown = layout.some(entry => entry.column === column)
    }

    function choose(title: string, width: var) {
        const next = Object.assign({}, chosen, { [title]: width })
        if (width === undefined)
            delete next[title]
        keep(next)
    }

    function keep(choices: var) {
        chosen = choices
        if (name)
            Preferences.remember("columns/" + name, choices)
    }

    implicitHeight: Theme.row
    onLayoutChanged: apply()
    Component.onCompleted: apply()

    Repeater {
        model: root.columns.length

        T.AbstractButton {
            id: title

            required property int index
            readonly property TableColumn column: root.columns[index]
            readonly property bool sorted: column.sort !== "" && column.sort === root.list?.sort
            readonly property bool descending: root.list?.order ? root.list.order === "desc" : column.numeric

            x: column.x
            width: column.shownWidth
            height: root.height
            visible: column.shown
            hoverEnabled: column.sort !== ""
            focusPolicy: column.sort ? Qt.TabFocus : Qt.NoFocus
            objectName: "column:" + column.title
            Accessible.role: Accessible.ColumnHeader
            Accessible.name: column.title
            Keys.onReturnPressed: clicked()
            Keys.onMenuPressed: menu.popup(title, 0, height)
            onClicked: if (column.sort) root.sortChosen(column.sort, (sorted ? !descending : column.numeric) ? "desc" : "asc")

            contentItem: Label {
                text: title.column.title + (!title.sorted ? "" : title.descending ? " ↓" : " ↑")
                tone: title.sorted || title.hovered ? "" : "muted"
                small: true
                font.weight: Font.Medium
                horizontalAlignment: title.column.numeric ? Text.AlignRight : Text.AlignLeft
            }

            FocusRing {
                anchors.topMargin: 4
                anchors.bottomMargin: 4
                visible: title.visualFocus
            }
            MouseArea {
                id: grip

                property real origin

                x: title.width + 3
                width: 10
                height: title.height
                visible: title.column.title !== ""
                objectName: "resize:" + title.column.title
                hoverEnabled: true
                preventStealing: true
                cursorShape: Qt.SplitHCursor
                onPressed: mouse => origin = mapToItem(root, mouse.x, 0).x - title.width
                onPositionChanged: mouse => {
                    if (pressed)
                        root.choose(title.column.title, Math.max(48, Math.round(mapToItem(root, mouse.x, 0).x - origin)))
                }
                onDoubleClicked: root.choose(title.column.title, undefined)

                Rectangle {
                    anchors.centerIn: parent
                    width: 2
                    height: 16
                    visible: grip.containsMouse || grip.pressed
                    color: Theme.accent
                }
            }
        }
    }

    Divider {
        width: parent.width
        anchors.bottom: parent.bottom
    }
    MouseArea {
        anchors.fill: parent
        z: -1
        acceptedButtons: Qt.RightButton
        onClicked: menu.popup()
    }
    Menu {
        id: menu

        Repeater {
            model: menu.visible ? root.columns.length : 0

            MenuItem {
                required property int index
                readonly property TableColumn column: root.columns[index]

                visible: index > 0 && column.enabled && column.title !== ""
                objectName: "hide:" + column.title
                text: column.title
                checked: root.chosen[column.title] !== 0
                onTriggered: root.choose(column.title, checked ? 0 : undefined)
            }
        }
        MenuItem {
            text: qsTr("Reset the columns")
            onTriggered: root.keep({})
        }
    }
}
