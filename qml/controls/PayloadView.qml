import QtQuick
import QtQuick.Layouts
import QtQuick.Templates as T
import Laneway
import "../theme"

// A payload, indented and foldable, with every character as it was pushed.
Rectangle {
    id: root

    property alias text: lines.text
    // It is as tall as its lines, up to this many, unless its layout stretches it.
    property int maxLines: 18
    readonly property int lineHeight: 19

    Layout.fillWidth: true
    implicitHeight: Math.max(1, Math.min(view.count, maxLines)) * lineHeight + 16
    objectName: "payload"
    radius: Theme.radius
    color: Theme.page
    border.color: view.activeFocus ? Theme.accent : Theme.border

    ListView {
        id: view

        readonly property real advance: sample.implicitWidth / 10

        anchors.fill: parent
        anchors.margins: 8
        anchors.rightMargin: 2
        clip: true
        reuseItems: true
        interactive: contentHeight > height
        keyNavigationEnabled: true
        highlightMoveDuration: 0
        boundsBehavior: Flickable.StopAtBounds
        activeFocusOnTab: true
        Accessible.role: Accessible.Tree
        Accessible.name: qsTr("Payload")
        Keys.onSpacePressed: lines.toggle(currentIndex)
        Keys.onReturnPressed: lines.toggle(currentIndex)
        T.ScrollBar.vertical: ScrollBar {}

        model: PayloadModel {
            id: lines
            columns: Math.floor((view.width - 22) / view.advance)
        }

        delegate: Rectangle {
            id: line

            required property int index
            required property int indent
            required property string key
            required property string value
            required property string kind
            required property bool comma
            required property bool folded
            required property int hidden
            property bool pooled: false

            width: view.width
            height: root.lineHeight
            color: view.activeFocus && ListView.isCurrentItem ? Theme.selected : "transparent"
            ListView.onPooled: pooled = true
            ListView.onReused: pooled = false
            Accessible.role: Accessible.TreeItem
            Accessible.name: key + " " + value

            Icon {
                x: line.indent * view.advance - 2
                anchors.verticalCenter: parent.verticalCenter
                name: line.kind !== "open" ? "" : line.folded ? "chevron-right" : "chevron-down"
                size: 12
            }
            Row {
                x: 12 + line.indent * view.advance
                anchors.verticalCenter: parent.verticalCenter

                Label {
                    width: Math.min(implicitWidth, view.width - 40 - line.indent * view.advance)
                    text: line.key
                    mono: true
                    color: Theme.jsonKey
                }
                Label {
                    text: line.key ? ": " : ""
                    mono: true
                    elide: Text.ElideNone
                }
                Label {
                    text: line.value
                    mono: true
                    color: line.kind === "string" ? Theme.jsonString : line.kind === "number" ? Theme.jsonNumber : Theme.text
                }
                Label {
                    text: (line.folded ? " " + Format.count(line.hidden, qsTr("%1 item"), qsTr("%1 items")) + (line.value === "{" ? " }" : " ]") : "")
                          + (line.comma ? "," : "")
                    mono: true
                    tone: "muted"
                }
            }
            TapHandler {
                enabled: line.kind === "open"
                onTapped: lines.toggle(line.index)
            }
        }
    }

    Label {
        id: sample
        visible: false
        mono: true
        text: "0000000000"
    }
}
