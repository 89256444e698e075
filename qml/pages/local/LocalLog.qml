import QtQuick
import QtQuick.Layouts
import QtQuick.Templates as T
import Laneway
import "../../controls"
import "../../theme"

// The local broker's log, or its database's. It follows the end, and holds still once scrolled back.
Card {
    id: root

    readonly property var options: LocalBroker.options
    property string source: "broker"
    property var lines: []

    function refresh(always: bool) {
        if (!always && !view.atYEnd)
            return
        const latest = Array.from(source === "broker" ? LocalBroker.log : LocalBroker.databaseLog())
        if (latest.length !== lines.length || latest[latest.length - 1] !== lines[lines.length - 1]) {
            lines = latest
            view.positionViewAtEnd()
        }
    }

    objectName: "log"
    title: qsTr("Log")
    onSourceChanged: refresh(true)
    Component.onCompleted: refresh(true)

    extras: [
        Choice {
            visible: root.options.ownsDatabase
            quiet: true
            choices: [{ value: "broker", label: qsTr("Broker") }, { value: "database", label: qsTr("PostgreSQL") }]
            value: root.source
            onChosen: value => root.source = value
        },
        CopyButton { value: root.lines.join("\n") }
    ]

    Connections {
        target: LocalBroker

        function onLogChanged() {
            root.refresh(false)
        }
    }
    Timer {
        interval: 2000
        running: true
        repeat: true
        onTriggered: root.refresh(false)
    }

    Rectangle {
        Layout.fillWidth: true
        Layout.fillHeight: true
        implicitHeight: 110
        radius: Theme.radius
        color: Theme.page
        border.color: view.activeFocus ? Theme.accent : Theme.border

        ListView {
            id: view
            anchors.fill: parent
            anchors.margins: 8
            clip: true
            model: root.lines
            spacing: 2
            boundsBehavior: Flickable.StopAtBounds
            activeFocusOnTab: true
            Accessible.name: qsTr("Log")
            T.ScrollBar.vertical: ScrollBar {}

            delegate: Label {
                required property string modelData

                width: view.width - 10
                text: modelData
                tone: /^\S+ error |(ERROR|FATAL|PANIC): /.test(modelData) ? "critical" : /^\S+ warn |WARNING: /.test(modelData) ? "warning" : ""
                mono: true
                wraps: true
            }
        }
        Label {
            anchors.centerIn: parent
            visible: root.lines.length === 0
            text: qsTr("Nothing has been logged.")
            tone: "muted"
        }
    }
}
