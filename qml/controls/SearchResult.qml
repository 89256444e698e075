import QtQuick
import QtQuick.Layouts
import "../theme"

// An item of `search`, on one line.
RowLayout {
    id: root

    property var result: ({})
    readonly property var icons: ({ queue: "queues", group: "groups", partition: "partition", message: "messages", deadLetter: "dead-letters", link: "link" })

    spacing: 10

    Icon { name: root.result.icon ?? root.icons[root.result.kind] ?? "" }
    Label {
        Layout.maximumWidth: 330
        text: Format.oneLine(Format.group(root.result.title))
    }
    Label {
        Layout.fillWidth: true
        text: Format.oneLine(root.result.detail)
        tone: "muted"
    }
    Label {
        text: root.result.kind ? Format.words(root.result.kind) : ""
        tone: "muted"
        small: true
    }
}
