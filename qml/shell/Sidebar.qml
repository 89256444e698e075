import QtQuick
import QtQuick.Layouts
import QtQuick.Templates as T
import Laneway
import "../theme"
import "../controls"

Rectangle {
    id: root

    // The path of the entry to light.
    property string current
    // Icons only.
    property bool narrow: false
    // Those whose page exists are shown. `apart` leaves a gap above.
    readonly property var screens: [
        { path: "/overview", label: qsTr("Overview") },
        { path: "/queues", label: qsTr("Queues") },
        { path: "/groups", label: qsTr("Groups") },
        { path: "/leases", label: qsTr("Leases") },
        { path: "/dead-letters", label: qsTr("Dead letters") },
        { path: "/messages", label: qsTr("Messages") },
        { path: "/state", label: qsTr("Timers and state") },
        { path: "/activity", label: qsTr("Activity") },
        { path: "/cell", label: qsTr("Cell") },
        { path: "/account", label: qsTr("Account") },
        { path: "/workbench", label: qsTr("Workbench"), apart: true },
        { path: "/local", label: qsTr("Local broker") },
        { path: "/cells", label: qsTr("Cells") }
    ]
    readonly property var existing: screens.filter(section => Navigator.pageFor(section.path))
    // These entries are only made invisible, so that the others keep their focus and a click under way.
    readonly property var hidden: ({
        "/account": !Account.isGateway,
        "/workbench": Account.hidesWrites && Session.me?.role === "read-only"
    })
    readonly property var sections: existing.filter(section => !hidden[section.path])
    readonly property var badges: {
        const summary = Session.summary ?? {}
        const findings = summary.findings ?? {}
        return {
            "/overview": { count: findings.critical + findings.warning || null, tone: findings.critical ? "critical" : "warning" },
            "/queues": { count: summary.queues },
            "/groups": { count: summary.groups },
            "/leases": { count: summary.leases },
            "/dead-letters": { count: summary.deadLetters, tone: "critical" },
            "/activity": { count: summary.runningOperations, tone: "info" }
        }
    }

    implicitWidth: narrow ? 60 : Theme.sidebar
    objectName: "sidebar"
    color: Theme.surface

    Rectangle {
        anchors.right: parent.right
        width: 1
        height: parent.height
        color: Theme.border
    }

    ColumnLayout {
        anchors.fill: parent
        anchors.margins: 10
        anchors.topMargin: 14
        spacing: 2

        CellCard {
            Layout.fillWidth: true
            Layout.bottomMargin: 10
            narrow: root.narrow
        }
        ClusterPicker {
            Layout.fillWidth: true
            Layout.topMargin: -6
            Layout.bottomMargin: 10
            // It stays while the user is not known, or the entries would move under the pointer.
            visible: !root.narrow && Account.isGateway && Session.credential !== "key"
        }
        ProductionLock {
            Layout.fillWidth: true
            Layout.topMargin: -6
            Layout.bottomMargin: 10
            narrow: root.narrow
        }
        Repeater {
            model: root.existing

            T.AbstractButton {
                id: entry

                required property var modelData
                required property int index
                readonly property var badge: root.badges[modelData.path] ?? {}

                Layout.fillWidth: true
                Layout.topMargin: modelData.apart || (modelData.path === "/local" && root.hidden["/workbench"]) ? 14 : 0
                visible: !root.hidden[modelData.path]
                implicitHeight: Theme.control + 2
                horizontalPadding: root.narrow ? 12 : 10
                text: modelData.label
                checked: modelData.path === root.current
                hoverEnabled: true
                focusPolicy: Qt.TabFocus
                Accessible.role: Accessible.PageTab
                Accessible.name: text
                Keys.onReturnPressed: clicked()
                onClicked: Navigator.go(modelData.path)
                onHoveredChanged: Tips.offer(entry, root.narrow ? text : "", hovered)

                background: Rectangle {
                    radius: Theme.radius
                    color: entry.checked ? Theme.selected : entry.hovered ? Theme.raised : "transparent"

                    FocusRing { visible: entry.visualFocus }
                }

                contentItem: RowLayout {
                    spacing: 9

                    Icon {
                        name: entry.modelData.path.slice(1)
                        color: entry.checked ? Theme.accent : Theme.muted
                    }
                    Label {
                        Layout.fillWidth: true
                        visible: !root.narrow
                        text: entry.text
                        tone: entry.checked || entry.hovered ? "" : "muted"
                        font.weight: entry.checked ? Font.Medium : Font.Normal
                    }
                    Label {
                        visible: !root.narrow && entry.badge.count > 0
                        text: Format.compact(entry.badge.count, 2)
                        tone: entry.badge.tone ?? "muted"
                        small: true
                    }
                }

                Shortcut {
                    sequence: entry.index < 9 ? "Ctrl+" + (entry.index + 1) : ""
                    onActivated: entry.clicked()
                }
            }
        }
        Item { Layout.fillHeight: true }
        Button {
            Layout.fillWidth: true
            visible: Session.me?.demo === "running"
            kind: "quiet"
            iconName: "pause"
            text: root.narrow ? "" : qsTr("Stop demo traffic")
            tip: root.narrow ? qsTr("Stop demo traffic") : ""
            whyNot: Session.whyNot
            onClicked: Session.call(root, "POST", "demo", {}, { on: false }, reply => Navigator.announce(reply.error))
        }
        RowLayout {
            Layout.fillHeight: false
            Layout.leftMargin: root.narrow ? 5 : 10
            spacing: 8

            Icon {
                visible: !root.narrow
                name: "logo"
                color: Theme.accent
            }
            Label {
                Layout.fillWidth: true
                visible: !root.narrow
                text: "Laneway " + (Session.me?.version ?? "")
                tone: "muted"
                small: true
            }
            MenuButton {
                kind: "quiet"
                iconName: "theme"
                tip: qsTr("Theme")

                MenuItem {
                    text: qsTr("Follow the system")
                    checked: Preferences.theme === "system"
                    onTriggered: Preferences.theme = "system"
                }
                MenuItem {
                    text: qsTr("Light")
                    checked: Preferences.theme === "light"
                    onTriggered: Preferences.theme = "light"
                }
                MenuItem {
                    text: qsTr("Dark")
                    checked: Preferences.theme === "dark"
                    onTriggered: Preferences.theme = "dark"
                }
            }
        }
    }
}
