import QtQuick
import QtQuick.Layouts
import QtQuick.Templates as T
import "../theme"

// A column that scrolls when it is taller than its room, and follows the keyboard's focus.
Flickable {
    id: root

    default property alias content: column.data
    property alias spacing: column.spacing
    property int padding: 0
    property int topPadding: padding
    property int bottomPadding: padding
    // Whether the column is stretched to the full height, for content that fills it.
    property bool fills: false
    readonly property Item focused: Window.activeFocusItem

    function reveal(item: Item) {
        let ancestor = item
        while (ancestor && ancestor !== column)
            ancestor = ancestor.parent
        if (!ancestor || item.height > height / 2)
            return
        const top = item.mapToItem(contentItem, 0, 0).y
        const wanted = Math.max(top + item.height + Theme.gap - height, Math.min(contentY, top - Theme.gap))
        contentY = Math.max(0, Math.min(wanted, contentHeight - height))
    }

    contentHeight: column.height + topPadding + bottomPadding
    implicitHeight: column.implicitHeight + topPadding + bottomPadding
    clip: true
    boundsBehavior: Flickable.StopAtBounds
    interactive: contentHeight > height + 1
    onFocusedChanged: reveal(focused)
    T.ScrollBar.vertical: ScrollBar {}

    ColumnLayout {
        id: column
        x: root.padding
        y: root.topPadding
        width: root.width - 2 * root.padding
        height: Math.max(implicitHeight, root.fills ? root.height - root.topPadding - root.bottomPadding : 0)
        spacing: Theme.gap
    }
}
