import QtQuick
import QtQuick.Layouts
import QtQuick.Templates as T
import Laneway
import "../theme"

// A virtual table of a PagedList; its children are TableColumns. Rows keep their places while it is
// pointed at, scrolled, or has a selection or the keyboard.
Rectangle {
    id: root

    default property list<TableColumn> columns
    property PagedList list
    // Its object name, and what its columns are remembered under.
    property string name
    // Whether the row that is activated stays selected.
    property bool selectable: false
    property bool clickable: true
    // The selected row's keys, joined by line breaks. A page that keeps it in the place binds this.
    property string selectedKey
    // The selected row as it last was; null for none.
    property var selected: null
    // If not 0, it is as tall as its rows, up to this many, instead of filling the page.
    property int maxRows: 0
    property int rowHeight: Theme.row
    // Whether a chosen order goes into the place's `sort` and `order`, which the list should then follow.
    property bool sortsPlace: false
    property string emptyIcon: "info"
    property string emptyTitle: qsTr("Nothing here")
    property string emptyText
    property alias emptyContent: placeholder.content
    property alias contentY: view.contentY
    // The keyboard's row.
    property int cursor: -1
    readonly property int count: list?.count ?? 0
    readonly property var scan: list?.reply?.scan ?? null

    signal activated(row: var)

    function activate(index: int) {
        const row = list.rowAt(index)
        if (!row)
            return
        if (selectable) {
            selectedKey = list.keyAt(index)
            selected = row
        }
        activated(row)
    }

    function clearSelection() {
        selectedKey = ""
        selected = null
    }

    function moveCursor(index: int) {
        cursor = Math.max(0, Math.min(count - 1, index))
        view.positionViewAtIndex(cursor, ListView.Contain)
        if (selectedKey)
            activate(cursor)
    }

    function tellViewport() {
        const top = view.contentY - view.originY
        list?.setViewport(Math.max(0, Math.floor(top / rowHeight)), Math.floor((top + view.height) / rowHeight))
    }

    Layout.fillWidth: true
    Layout.fillHeight: maxRows === 0
    implicitHeight: header.height + 6 + (footer.visible ? footer.height : 0)
                    + (count === 0 ? placeholder.implicitHeight + 44 : rowHeight * (maxRows ? Math.min(count, maxRows) : 5))
    objectName: name
    radius: Theme.radiusLarge
    color: Theme.surface
    border.color: view.activeFocus && cursor < 0 && count === 0 ? Theme.accent : Theme.border

    HoverHandler { id: hover }
    Binding {
        target: root.list
        property: "held"
        value: hover.hovered || !view.atYBeginning || root.selectedKey !== "" || (view.activeFocus && root.cursor >= 0)
    }
    Connections {
        target: root.list

        function onProgressChanged() {
            if (root.selectedKey)
                root.selected = root.list.rowAt(root.list.indexOf(root.selectedKey)) ?? root.selected
            if (root.count === 0)
                root.cursor = -1
            root.tellViewport()
        }
    }

    TableHeader {
        id: header
        x: 4
        y: 1
        width: root.width - 8
        columns: Array.from(root.columns)
        list: root.list
        name: root.name
        onSortChosen: (sort, order) => {
            if (root.sortsPlace) {
                Navigator.amend({ sort, order })
            } else {
                root.list.sort = sort
                root.list.order = order
            }
        }
    }

    ListView {
        id: view
        anchors.top: header.bottom
        anchors.bottom: footer.visible ? footer.top : parent.bottom
        anchors.bottomMargin: 4
        x: 4
        width: root.width - 8
        objectName: "rows"
        model: root.list?.model ?? null
        clip: true
        reuseItems: true
        cacheBuffer: 0
        currentIndex: -1
        keyNavigationEnabled: false
        interactive: contentHeight > height
        boundsBehavior: Flickable.StopAtBounds
        activeFocusOnTab: true
        Accessible.role: Accessible.Table
        Accessible.name: Format.words(root.name)
        T.ScrollBar.vertical: ScrollBar {}
        onContentYChanged: root.tellViewport()
        onHeightChanged: root.tellViewport()
        onActiveFocusChanged: root.cursor = activeFocus && root.count > 0 ? Math.max(0, indexAt(0, contentY + root.rowHeight - 1)) : -1
        Keys.onPressed: event => {
            const page = Math.max(1, Math.floor(height / root.rowHeight) - 1)
            const from = root.cursor >= 0 ? root.cursor : root.list.indexOf(root.selectedKey)
            event.accepted = true
            switch (event.key) {
            case Qt.Key_Down: return root.moveCursor(from + 1)
            case Qt.Key_Up: return root.moveCursor(from - 1)
            case Qt.Key_PageDown: return root.moveCursor(from + page)
            case Qt.Key_PageUp: return root.moveCursor(from - page)
            case Qt.Key_Home: return root.moveCursor(0)
            case Qt.Key_End: return root.moveCursor(root.count - 1)
            case Qt.Key_Return:
            case Qt.Key_Enter:
            case Qt.Key_Space: return root.activate(from)
            }
            event.accepted = false
        }

        delegate: TableRow {
            width: view.width
            height: root.rowHeight
            columns: Array.from(root.columns)
            clickable: root.clickable
            selected: key !== "" && key === root.selectedKey
            focused: view.activeFocus && index === root.cursor
            onClicked: {
                view.forceActiveFocus()
                root.cursor = -1
                root.activate(index)
            }
        }
    }

    Placeholder {
        id: placeholder
        anchors.centerIn: view
        visible: root.count === 0
        feed: root.list
        loading: (root.list?.loading || root.list?.searching) ?? false
        iconName: root.emptyIcon
        title: root.list?.paused ? qsTr("Nothing found so far") : root.emptyTitle
        text: root.list?.paused ? "" : root.emptyText
    }

    Button {
        anchors.horizontalCenter: view.horizontalCenter
        anchors.bottom: view.bottom
        anchors.bottomMargin: 6
        implicitHeight: 26
        visible: (root.list?.outOfOrder ?? false) && (root.selectedKey !== "" || !view.atYBeginning) && root.maxRows === 0
        iconName: "arrow-up"
        text: qsTr("Show the latest order")
        onClicked: {
            view.positionViewAtBeginning()
            root.list.reorder()
        }
    }

    // A scan says how far it has looked while that matters.
    RowLayout {
        id: footer
        anchors.bottom: parent.bottom
        x: 16
        width: root.width - 24
        height: 36
        visible: root.scan !== null && !root.list.complete && (root.list.searching || root.list.paused)
        spacing: Theme.gap

        Label {
            tone: "muted"
            text: root.scan?.of ? qsTr("Searched %1 of %2").arg(Format.number(root.scan.scanned)).arg(Format.number(root.scan.of))
                                : qsTr("Searched %1").arg(Format.number(root.scan?.scanned))
        }
        ProgressBar { value: root.scan?.of ? root.scan.scanned / root.scan.of : root.list?.paused ? 0 : -1 }
        Button {
            kind: "quiet"
            text: root.list?.paused ? qsTr("Search on") : qsTr("Stop")
            onClicked: root.list.paused = !root.list.paused
        }
    }
}
