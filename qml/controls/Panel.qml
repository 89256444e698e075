import QtQuick
import QtQuick.Layouts
import "../theme"

// What opens at the right of the window: a page's detail, or an action.
FocusScope {
    id: root

    property bool open: false
    property string title
    property string subtitle
    default property alias content: body.content
    // Buttons and the like, which stay in view under the content.
    property alias footer: foot.data

    // The user asks to close it.
    signal closed

    function scrollToEnd() {
        toEnd.restart()
    }

    anchors.fill: parent
    visible: open
    Accessible.role: Accessible.Pane
    Accessible.name: title

    // It waits for content that has just appeared to be laid out.
    Timer {
        id: toEnd
        interval: 50
        onTriggered: body.contentY = Math.max(0, body.contentHeight - body.height)
    }

    ColumnLayout {
        anchors.fill: parent
        spacing: 0

        RowLayout {
            Layout.fillHeight: false
            Layout.leftMargin: 18
            Layout.rightMargin: 10
            Layout.topMargin: 14

            ColumnLayout {
                Layout.alignment: Qt.AlignTop
                Layout.topMargin: 6
                spacing: 2

                Paragraph {
                    text: Format.oneLine(root.title)
                    strong: true
                    font.pixelSize: Theme.textHeading
                    maximumLineCount: 3
                }
                Paragraph {
                    text: root.subtitle
                    tone: "muted"
                    maximumLineCount: 3
                }
            }
            Button {
                Layout.alignment: Qt.AlignTop
                kind: "quiet"
                iconName: "close"
                tip: qsTr("Close")
                onClicked: root.closed()
            }
        }
        Divider {
            Layout.topMargin: Theme.gapSmall
            opacity: body.atYBeginning ? 0 : 1
        }
        Scroller {
            id: body
            Layout.fillWidth: true
            Layout.fillHeight: true
            Layout.maximumHeight: implicitHeight
            padding: 18
            bottomPadding: foot.children.length > 0 ? Theme.gapSmall : padding
            topPadding: Theme.gapSmall
            spacing: 10
        }
        Divider { opacity: body.interactive && foot.children.length > 0 ? 1 : 0 }
        ColumnLayout {
            id: foot
            Layout.fillHeight: false
            Layout.margins: 18
            Layout.topMargin: Theme.gap
            visible: children.length > 0
            spacing: 10
        }
        Item {
            Layout.fillHeight: true
            Layout.preferredHeight: 0
        }
    }
}
