import QtQuick
import QtQuick.Layouts
import Laneway
import "../theme"

// Stands in for content that is loading, has failed or is empty. Children show only when it is empty.
ColumnLayout {
    id: root

    // Whose loading and error it shows, if any.
    property Feed feed: null
    property string iconName: "info"
    property string title
    property string text
    property bool loading: feed?.loading ?? false
    readonly property string error: feed && (!feed.stale || feed.notFound) ? feed.error : ""
    default property alias content: extras.data

    width: Math.min(460, (parent?.width ?? 0) - 2 * Theme.gapLarge)
    spacing: 8

    ProgressBar {
        Layout.fillWidth: false
        Layout.alignment: Qt.AlignHCenter
        implicitWidth: 120
        implicitHeight: 3
        visible: root.loading
    }
    Icon {
        Layout.alignment: Qt.AlignHCenter
        visible: !root.loading && name !== ""
        name: root.error ? (root.feed?.notFound ? "search" : "warning") : root.iconName
        size: 24
    }
    Paragraph {
        horizontalAlignment: Text.AlignHCenter
        strong: !root.loading
        tone: root.loading ? "muted" : ""
        text: root.loading ? qsTr("Loading…")
            : !root.error ? root.title
            : root.feed?.notFound ? qsTr("Not found") : qsTr("This could not be loaded")
    }
    Paragraph {
        horizontalAlignment: Text.AlignHCenter
        tone: "muted"
        text: root.loading ? "" : root.error || root.text
    }
    Button {
        Layout.alignment: Qt.AlignHCenter
        visible: root.error !== ""
        text: qsTr("Try again")
        onClicked: root.feed.refresh()
    }
    ColumnLayout {
        id: extras
        Layout.alignment: Qt.AlignHCenter
        Layout.topMargin: 4
        visible: !root.loading && !root.error && children.length > 0
        spacing: Theme.gap
    }
}
