import QtQuick
import Laneway
import "../theme"

// A queue's or a group's name, with suggestions. Any name may be typed.
TextField {
    id: root

    // "queue" or "group".
    property string kind: "queue"
    // Narrows the groups suggested.
    property string queue
    property bool suggesting: false
    readonly property var names: [...new Set((matches.data?.items ?? []).map(item => item[kind]))]

    // With Return, a suggestion picked, or the focus leaving.
    signal committed(text: string)

    function pick(name: string) {
        text = name
        suggesting = false
        textEdited()
        suggesting = false
        committed(name)
    }

    rightPadding: 28
    onPressed: suggesting = true
    onTextEdited: suggesting = true
    onActiveFocusChanged: if (!activeFocus) suggesting = false
    onEditingFinished: committed(text)
    Keys.onDownPressed: suggesting ? choices.incrementCurrentIndex() : suggesting = true
    Keys.onUpPressed: choices.decrementCurrentIndex()
    Keys.onShortcutOverride: event => event.accepted = popup.visible && event.key === Qt.Key_Escape
    Keys.onEscapePressed: suggesting = false
    Keys.onReturnPressed: pick(popup.visible && choices.currentIndex >= 0 ? names[choices.currentIndex] : text)

    Resource {
        id: matches
        path: root.suggesting ? root.kind + "s" : ""
        query: ({ q: root.text, queue: root.kind === "group" ? root.queue : "", sort: "name", limit: 8 })
        interval: 0
    }

    Icon {
        x: root.width - width - 8
        anchors.verticalCenter: parent.verticalCenter
        name: "chevron-down"
        size: 14
    }

    Popup {
        id: popup
        y: root.height + 4
        width: Math.max(root.width, 220)
        visible: root.suggesting && root.names.length > 0
        closePolicy: Popup.NoAutoClose

        contentItem: ListView {
            id: choices
            implicitHeight: count * Theme.control
            model: root.names
            interactive: false
            onModelChanged: currentIndex = -1

            delegate: MenuItem {
                required property string modelData

                width: choices.width
                text: Format.group(modelData)
                highlighted: ListView.isCurrentItem
                focusPolicy: Qt.NoFocus
                onClicked: root.pick(modelData)
            }
        }
    }
}
