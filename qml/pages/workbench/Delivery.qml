import QtQuick
import QtQuick.Layouts
import Laneway
import "../../controls"
import "../../theme"

// A popped message, and the answers that a worker could give.
Card {
    id: root

    // An entry of Workbench.deliveries.
    property var message: ({})
    readonly property int key: message.key ?? 0
    readonly property bool leased: message.state === "leased"
    readonly property string outOfTurn: Workbench.whyNot || (message.isHead ? "" : qsTr("Answer the messages before it first."))
    readonly property var outcomes: ({
        leased: { label: qsTr("Leased"), detail: qsTr("to you, until you answer or it expires"), tone: "warning" },
        completed: { label: qsTr("Acked"), tone: "ok" },
        retry: { label: qsTr("Given back"), detail: qsTr("and it will come again"), tone: "info" },
        failed: { label: qsTr("Failed"), detail: qsTr("and it will come again, with one retry fewer"), tone: "warning" },
        dlq: { label: qsTr("Dead-lettered"), tone: "critical" },
        dropped: { label: qsTr("Dropped"), detail: qsTr("with no retries left"), tone: "critical" },
        held: { label: qsTr("Holds its partition"), detail: qsTr("with no retries left"), tone: "critical" },
        returned: { label: qsTr("Given back"), detail: qsTr("with the rest of its batch"), tone: "muted" },
        lost: { label: qsTr("The lease has ended"), detail: qsTr("so pop it again"), tone: "muted" }
    })

    onKeyChanged: cause.clear()

    Status {
        Layout.fillWidth: true
        of: root.outcomes[root.message.state] ?? null
    }
    RowLayout {
        spacing: Theme.gapSmall

        Link {
            Layout.fillWidth: true
            Layout.maximumWidth: implicitWidth
            text: qsTr("%1 #%2").arg(root.message.partition ?? "").arg(String(root.message.offset))
            place: Navigator.placeOf("/partition", { queue: root.message.queue ?? "", partition: root.message.partition ?? "", offset: String(root.message.offset) })
        }
        Label {
            Layout.fillWidth: true
            Layout.preferredWidth: 0
            text: qsTr("of %1, as %2, delivery %3").arg(root.message.queue ?? "").arg(Format.group(root.message.consumerGroup ?? "")).arg(Format.number(root.message.deliveryAttempt))
            tone: "muted"
        }
        CopyButton { value: root.message.payload ?? "" }
    }
    PayloadView {
        visible: root.leased
        text: root.leased ? root.message.payload : ""
        maxLines: 10
    }
    TextField {
        id: cause
        Layout.fillWidth: true
        visible: root.leased && !!root.message.isHead
        objectName: "cause"
        placeholderText: qsTr("The error to fail or dead-letter it with")
    }
    Buttons {
        visible: root.leased

        Button {
            kind: root.message.isHead ? "primary" : "normal"
            text: root.message.isHead ? qsTr("Ack") : qsTr("Ack up to here")
            whyNot: Workbench.whyNot
            onClicked: Workbench.ack(root.key, "completed", "")
        }
        Button {
            text: qsTr("Give back")
            tip: qsTr("It comes again, and uses no retry.")
            whyNot: root.outOfTurn
            onClicked: Workbench.ack(root.key, "retry", cause.text)
        }
        Button {
            text: qsTr("Fail")
            tip: qsTr("It uses a retry. With none left it becomes a dead letter.")
            whyNot: root.outOfTurn
            onClicked: Workbench.ack(root.key, "failed", cause.text)
        }
        Button {
            text: qsTr("Dead-letter")
            whyNot: root.outOfTurn
            onClicked: Workbench.ack(root.key, "dlq", cause.text)
        }
    }
    Paragraph {
        text: root.message.error ?? ""
        tone: "critical"
    }
}
