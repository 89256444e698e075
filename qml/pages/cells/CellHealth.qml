import QtQuick
import QtQuick.Layouts
import Laneway
import "../../controls"
import "../../theme"

// One cell: what it is, how it is doing, and the way in.
Card {
    id: root

    // An entry of Cells.all, and its entry of Cells.health.
    property var cell: ({})
    property var health: ({})
    property bool wide: true
    readonly property bool isLocal: cell.id === "local"
    readonly property bool isOpen: cell.id === Cells.current
    readonly property bool stopped: isLocal && LocalBroker.state !== LocalBroker.Running
    readonly property var summary: health.summary ?? null
    readonly property var standing: {
        const findings = summary?.findings ?? {}
        if (stopped)
            return { label: LocalBroker.progress || qsTr("Stopped"), tone: "muted" }
        if (health.problem)
            return { label: health.problem.title, tone: health.problem.kind === "signIn" ? "info" : "critical" }
        if (!summary)
            return { label: qsTr("Connecting…"), tone: "muted" }
        if (findings.critical)
            return { label: Format.count(findings.critical, qsTr("%1 critical finding"), qsTr("%1 critical findings")), detail: health.worst?.title, tone: "critical" }
        if (findings.warning)
            return { label: Format.count(findings.warning, qsTr("%1 warning"), qsTr("%1 warnings")), detail: health.worst?.title, tone: "warning" }
        return findings.critical === 0 ? { label: qsTr("Healthy"), tone: "ok" } : { label: qsTr("Its health is not known"), tone: "muted" }
    }
    readonly property var figures: [
        { label: qsTr("Queues"), value: Format.number(summary?.queues) },
        { label: qsTr("Pushed"), value: Format.rate(summary?.rates?.pushed) },
        { label: qsTr("Consumed"), value: Format.rate(summary?.rates?.consumed) },
        { label: qsTr("Lag"), value: Format.number(summary?.lag) },
        { label: qsTr("Dead letters"), value: Format.number(summary?.deadLetters) },
        { label: qsTr("Version"), value: health.version ?? "" }
    ]

    objectName: "cell:" + cell.name
    border.color: isOpen ? Theme.accent : Theme.border

    RowLayout {
        spacing: 8

        Rectangle {
            implicitWidth: 12
            implicitHeight: 12
            radius: 3
            color: root.cell.color || Theme.consumed
        }
        Heading {
            Layout.maximumWidth: Math.ceil(implicitWidth)
            text: root.cell.name ?? ""
        }
        Icon {
            visible: !!root.cell.production
            name: "lock"
            size: 14
        }
        Label {
            Layout.fillWidth: true
            Layout.preferredWidth: 0
            text: Array.of(root.cell.production ? qsTr("Production") : "", root.isOpen ? qsTr("Open now") : "",
                           Array.from(root.cell.addresses ?? []).join(", "), root.cell.cluster).filter(part => part).join(" · ")
            tone: "muted"
        }
        Button {
            text: root.isLocal ? qsTr("Manage") : root.cell.saved ? qsTr("Edit…") : qsTr("Save…")
            onClicked: root.isLocal ? Navigator.go("/local") : Navigator.amend({ edit: root.cell.id })
        }
        Button {
            text: root.stopped ? qsTr("Start") : qsTr("Open")
            onClicked: {
                if (root.stopped)
                    LocalBroker.start()
                Cells.open(root.cell.id)
                Navigator.go("/overview")
            }
        }
    }
    Status {
        Layout.fillWidth: true
        Layout.leftMargin: 2
        objectName: "standing"
        of: root.standing
    }
    Paragraph {
        Layout.leftMargin: 16
        text: root.health.problem ? root.health.problem.detail + " " + root.health.problem.advice : ""
        tone: "muted"
    }
    GridLayout {
        Layout.leftMargin: 16
        Layout.topMargin: 2
        visible: !!root.summary
        columns: root.wide ? 6 : 3

        Repeater {
            model: root.figures.length

            ColumnLayout {
                id: figure

                required property int index

                Layout.preferredWidth: 100
                spacing: 1

                Label {
                    Layout.fillWidth: true
                    text: root.figures[figure.index].label
                    tone: "muted"
                    small: true
                }
                Label {
                    Layout.fillWidth: true
                    text: root.figures[figure.index].value
                    strong: true
                    font.pixelSize: Theme.textHeading
                }
            }
        }
    }
    Notice {
        visible: text !== ""
        text: root.cell.keychainProblem ?? ""
    }
}
