import QtQuick
import QtQuick.Layouts
import Laneway
import "../theme"

// A screen. Its children form a column, which scrolls if it must. It is made anew for each visit.
FocusScope {
    id: root

    // The place's parameters, all strings. Change them with Navigator.amend().
    required property var params
    property string title
    // Follows the title, in a quieter colour.
    property string subtitle
    // The trail in the top bar; each has a `label`, and perhaps a `place`.
    property var crumbs: [{ label: title }]
    // The path of the sidebar's entry to light; by default the page's own.
    property string section
    // A Verdict of the API, shown under the title.
    property var verdict: null
    // Whose age the top bar shows.
    property Feed feed: null
    // Whether the page is replaced by its feed's loading or error until that has data.
    property bool needsFeed: false
    // Whether it is replaced by the session's problem while there is no cell to show.
    property bool needsCell: true
    // Whether its content is stretched to the window's height. Turn it off if nothing fills.
    property alias fills: body.fills
    property Panel panel: null
    property alias actions: actionRow.data
    default property alias content: body.content
    readonly property bool ready: !needsFeed || (feed !== null && feed.asOf > 0 && !feed.notFound)

    ColumnLayout {
        anchors.fill: parent
        spacing: 0

        GridLayout {
            Layout.fillHeight: false
            Layout.leftMargin: Theme.gapLarge
            Layout.rightMargin: Theme.gapLarge
            columns: root.width - actionRow.implicitWidth > 300 ? 2 : 1
            columnSpacing: Theme.gap

            Item {
                Layout.fillWidth: true
                implicitHeight: Theme.control

                Label {
                    id: heading
                    width: Math.min(implicitWidth, Math.max(parent.width * 0.6, parent.width - rest.implicitWidth - 7))
                    height: parent.height
                    objectName: "title"
                    text: Format.oneLine(root.title)
                    strong: true
                    font.pixelSize: Theme.textTitle
                    Accessible.role: Accessible.Heading
                }
                Label {
                    id: rest
                    x: heading.width + 7
                    width: parent.width - x
                    height: parent.height
                    text: Format.oneLine(root.subtitle)
                    tone: "muted"
                    font.pixelSize: Theme.textTitle
                }
            }
            RowLayout {
                id: actionRow
                Layout.fillWidth: false
                visible: root.ready
                spacing: 8
            }
        }
        RowLayout {
            Layout.fillHeight: false
            Layout.topMargin: 4
            Layout.leftMargin: Theme.gapLarge
            Layout.rightMargin: Theme.gapLarge
            visible: !!root.verdict && root.ready
            objectName: "verdict"

            Label {
                Layout.alignment: Qt.AlignTop
                Layout.fillWidth: !root.verdict?.detail
                text: (root.verdict?.label ?? "") + (root.verdict?.detail ? "." : "")
                tone: root.verdict?.tone ?? ""
                font.weight: root.verdict?.detail ? Font.Medium : Font.Normal
            }
            Paragraph {
                property real tallest: 0

                Layout.alignment: Qt.AlignTop
                // It keeps a second line once it has needed one, so that the page does not bob.
                Layout.minimumHeight: tallest
                text: Format.oneLine(root.verdict?.detail)
                maximumLineCount: 2
                verticalAlignment: Text.AlignTop
                onTextChanged: tallest = Math.max(tallest, width > 200 ? height : 0)
            }
        }
        Item {
            Layout.fillWidth: true
            Layout.fillHeight: true
            Layout.topMargin: 8

            Scroller {
                id: body
                anchors.fill: parent
                visible: root.ready
                padding: Theme.gapLarge
                topPadding: 4
                fills: true
            }
            Placeholder {
                anchors.centerIn: parent
                anchors.verticalCenterOffset: -60
                visible: !root.ready
                feed: root.feed
            }
        }
    }
}
