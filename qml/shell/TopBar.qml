import QtQuick
import QtQuick.Layouts
import QtQuick.Templates as T
import Laneway
import "../theme"
import "../controls"

// The trail, the way to find things, and how old the page's numbers are.
RowLayout {
    id: root

    property Page page: null
    readonly property var crumbs: page?.crumbs ?? []
    readonly property Feed feed: page?.feed ?? null
    readonly property bool stale: Session.state !== Session.Live || (feed?.stale ?? false)

    signal findWanted

    spacing: 4

    Button {
        Layout.leftMargin: -8
        kind: "quiet"
        iconName: "chevron-right"
        rotation: 180
        tip: qsTr("Back")
        enabled: Navigator.canGoBack
        onClicked: Navigator.back()
    }
    Item {
        id: trail
        Layout.fillWidth: true
        implicitHeight: Theme.control
        clip: true

        Row {
            anchors.verticalCenter: parent.verticalCenter
            spacing: Theme.gapSmall

            Repeater {
                model: root.crumbs.length

                Row {
                    id: crumb

                    required property int index
                    readonly property var entry: root.crumbs[index] ?? {}

                    spacing: Theme.gapSmall

                    Label {
                        visible: crumb.index > 0
                        text: "/"
                        tone: "muted"
                    }
                    Link {
                        width: Math.min(implicitWidth, crumb.index === 0 ? trail.width : Math.max(30, (trail.width - 56) / (root.crumbs.length - 1) - 20))
                        text: Format.oneLine(crumb.entry.label)
                        place: crumb.entry.place ?? ""
                        tone: "muted"
                        enabled: place !== ""
                    }
                }
            }
        }
    }
    T.AbstractButton {
        id: find

        readonly property bool wide: root.parent?.width > 740

        implicitWidth: wide ? 280 : Theme.control + 4
        implicitHeight: Theme.control
        horizontalPadding: 9
        objectName: "find"
        hoverEnabled: true
        focusPolicy: Qt.TabFocus
        Accessible.name: qsTr("Find a partition, queue or id")
        onClicked: root.findWanted()

        background: Rectangle {
            radius: Theme.radius
            color: Theme.surface
            border.color: find.hovered ? Theme.muted : Theme.controlBorder

            FocusRing { visible: find.visualFocus }
        }

        contentItem: RowLayout {
            spacing: 7

            Icon { name: "search" }
            Label {
                Layout.fillWidth: true
                visible: find.wide
                text: qsTr("Find a partition, queue or id")
                tone: "muted"
            }
            Label {
                visible: find.wide
                text: qsTr("Ctrl K")
                tone: "muted"
                font.pixelSize: 11
            }
        }
    }
    Status {
        Layout.leftMargin: 10
        Layout.minimumWidth: 64
        visible: (root.feed?.asOf ?? 0) > 0 && !root.feed.notFound
        objectName: "age"
        tone: root.stale ? "warning" : "ok"
        label: root.stale ? qsTr("Stale") : " "
        detail: Format.ago(root.feed?.asOf)
    }
    Button {
        kind: "quiet"
        objectName: "zone"
        text: Preferences.utc ? qsTr("UTC") : qsTr("Local")
        tip: Preferences.utc ? qsTr("Show local times") : qsTr("Show times in UTC")
        onClicked: Preferences.utc = !Preferences.utc
    }
    Button {
        Layout.rightMargin: -6
        visible: Session.url !== "" && (root.page?.needsCell ?? false) && Navigator.path !== "/workbench"
        kind: "quiet"
        iconName: "link"
        tip: qsTr("Copy a link to this page")
        onClicked: Native.copy(Session.url + (Account.cluster ? "/?cluster=" + Account.cluster + "#" : "/#") + Navigator.place)
    }
}
