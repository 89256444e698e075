import QtQuick
import QtQuick.Layouts
import Laneway
import "../theme"

// An Operation of the API: its state, how far it is, and the way to cancel or undo it.
ColumnLayout {
    id: root

    property var operation: null
    readonly property bool running: operation?.state === "running"
    readonly property var looks: ({
        running: { label: qsTr("Running"), tone: "info" },
        done: { label: qsTr("Done"), tone: "ok" },
        cancelled: { label: qsTr("Cancelled"), tone: "muted" },
        stopped: { label: qsTr("Stopped"), tone: "warning" },
        failed: { label: qsTr("Failed"), tone: "critical" }
    })
    property string error

    spacing: 8

    RowLayout {
        spacing: Theme.gap

        Status {
            Layout.fillWidth: true
            of: root.looks[root.operation?.state] ?? null
            detail: root.operation?.undoneBy ? qsTr("and undone since")
                  : root.operation?.total > 1 ? qsTr("%1 of %2").arg(Format.number(root.operation.done)).arg(Format.number(root.operation.total)) : ""
        }
        Button {
            visible: root.running && !!root.operation.cancellable
            text: qsTr("Cancel")
            whyNot: Session.whyNot
            onClicked: Session.call(root, "POST", "operations/" + root.operation.id + "/cancel", {}, {}, reply => root.error = reply.error)
        }
        ActionButton {
            visible: !root.running && !!root.operation?.undoable && !root.operation.undoneBy
            text: qsTr("Undo…")
            iconName: "undo"
            request: ({ action: "undo", operationId: root.operation?.id })
        }
    }
    ProgressBar {
        visible: root.running
        value: root.operation?.total ? root.operation.done / root.operation.total : -1
    }
    Paragraph {
        text: root.error || (root.operation?.detail ?? "")
        tone: root.error || root.operation?.state === "failed" ? "critical" : "muted"
    }
}
