import QtQuick
import QtQuick.Layouts
import QtQuick.Templates as T
import Laneway
import "controls"
import "shell"
import "theme"

T.ApplicationWindow {
    id: root

    readonly property Page page: pageLoader.item as Page
    readonly property bool panelOpen: Actions.active || (showsPage && (page?.panel?.open ?? false))
    readonly property bool hasCell: Session.state === Session.Live || Session.state === Session.Lost
    readonly property bool showsPage: hasCell || !(page?.needsCell ?? true)

    function loadPage() {
        pageLoader.setSource(Navigator.pageFor(Navigator.path) || Navigator.pageFor("/overview"), { params: Navigator.params })
        if (page?.panel)
            page.panel.parent = pagePanel
    }

    function rememberGeometry() {
        const kept = Preferences.recall("window", {})
        if (visibility === Window.Windowed)
            Preferences.remember("window", { x, y, width, height })
        else if (visibility === Window.Maximized)
            Preferences.remember("window", Object.assign(kept, { maximized: true }))
    }

    function restoreGeometry() {
        const kept = Preferences.recall("window", {})
        width = Math.max(minimumWidth, kept.width ?? Math.min(1440, Screen.width - 80))
        height = Math.max(minimumHeight, kept.height ?? Math.min(860, Screen.height - 80))
        // The screen that it was on may be gone.
        if (kept.x >= 0 && kept.y >= 0 && kept.x + 200 < Screen.desktopAvailableWidth && kept.y + 200 < Screen.desktopAvailableHeight) {
            x = kept.x
            y = kept.y
        }
        if (kept.maximized)
            showMaximized()
        else
            show()
    }

    minimumWidth: 1024
    minimumHeight: 700
    title: [page?.title, Account.cluster, Session.cellName, "Laneway"].filter(part => part).join(" · ")
    color: Theme.page
    onClosing: close => close.accepted = presence.mayClose()
    onXChanged: geometryPause.restart()
    onYChanged: geometryPause.restart()
    onWidthChanged: geometryPause.restart()
    onHeightChanged: geometryPause.restart()
    Component.onCompleted: {
        restoreGeometry()
        loadPage()
    }

    Timer {
        id: geometryPause
        interval: 200
        onTriggered: root.rememberGeometry()
    }
    // A page cannot go while it is handling the click that leads away from it.
    Timer {
        id: reload
        interval: 0
        onTriggered: root.loadPage()
    }
    Connections {
        target: Navigator

        function onMoved() {
            Actions.close()
            reload.restart()
        }
        function onAmended() {
            if (root.page)
                root.page.params = Navigator.params
        }
    }
    Connections {
        target: Actions

        function onOpened() {
            if (!Actions.active)
                pageLoader.forceActiveFocus()
        }
    }
    Connections {
        target: Session

        function onEpochChanged() {
            if (root.page?.needsCell || Navigator.path === "/account")
                reload.restart()
        }
    }

    Shortcut {
        sequence: "Ctrl+K"
        onActivated: finder.open()
    }
    Shortcut {
        sequences: ["Alt+Left", "Back"]
        onActivated: Navigator.back()
    }
    Shortcut {
        sequences: ["Alt+Right", "Forward"]
        onActivated: Navigator.forward()
    }
    Shortcut {
        sequences: ["F5", "Ctrl+R"]
        onActivated: Session.outdated()
    }
    Shortcut {
        sequence: "Escape"
        enabled: root.panelOpen
        onActivated: Actions.active ? Actions.close() : root.page.panel.closed()
    }

    MouseArea {
        anchors.fill: parent
        acceptedButtons: Qt.BackButton | Qt.ForwardButton
        onClicked: mouse => mouse.button === Qt.BackButton ? Navigator.back() : Navigator.forward()
    }

    Sidebar {
        id: sidebar
        height: parent.height
        current: root.page?.section || Navigator.path
        narrow: root.panelOpen && root.width < 1280
    }

    ColumnLayout {
        anchors.left: sidebar.right
        anchors.right: root.panelOpen ? panel.left : parent.right
        height: parent.height
        spacing: 10

        TopBar {
            Layout.fillHeight: false
            Layout.topMargin: 14
            Layout.leftMargin: Theme.gapLarge
            Layout.rightMargin: Theme.gapLarge
            page: root.page
            onFindWanted: finder.open()
        }
        Notice {
            readonly property var database: Session.summary?.database ?? null

            Layout.leftMargin: Theme.gapLarge
            Layout.rightMargin: Theme.gapLarge
            visible: (root.page?.needsCell ?? false) && (Session.state === Session.Lost || database?.up === false)
            objectName: "banner"
            tone: Session.problem ? "warning" : "critical"
            title: Session.problem?.title ?? qsTr("The broker cannot reach its database")
            text: Session.problem ? Session.problem.detail + " " + Session.problem.advice : Format.oneLine(database?.error)

            Remedy {}
        }
        PlanNotices {
            Layout.leftMargin: Theme.gapLarge
            Layout.rightMargin: Theme.gapLarge
        }
        Item {
            Layout.fillWidth: true
            Layout.fillHeight: true

            Loader {
                id: pageLoader
                anchors.fill: parent
                visible: root.showsPage
                objectName: "page"
                focus: true
            }
            Connection {
                anchors.centerIn: parent
                anchors.verticalCenterOffset: -50
                visible: !root.showsPage
            }
        }
    }

    Rectangle {
        id: panel
        anchors.right: parent.right
        width: Theme.panel + (root.width >= 1400 ? 44 : 0)
        height: parent.height
        visible: root.panelOpen
        objectName: "panel"
        color: Theme.surface

        Rectangle {
            width: 1
            height: parent.height
            color: Theme.border
        }
        Item {
            id: pagePanel
            anchors.fill: parent
            visible: !Actions.active
        }
        Loader {
            anchors.fill: parent
            active: Actions.active
            sourceComponent: ActionPanel {}
        }
    }

    // A cell's colour stays in view whatever is open.
    Rectangle {
        width: parent.width
        height: 3
        color: Session.cellColor
    }
    Toast {
        anchors.horizontalCenter: parent.horizontalCenter
        anchors.bottom: parent.bottom
        anchors.bottomMargin: 28
    }
    Finder {
        id: finder
        sections: sidebar.sections
    }
    SignIn {}
    Presence {
        id: presence
        window: root
    }
    ToolTip {}
}
