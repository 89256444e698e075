import QtQuick
import QtQuick.Layouts
import Laneway
import "../../controls"

// Writes a message and pushes it.
Card {
    id: root

    property string queue
    readonly property var message: ({ queue, partition: partition.text, transactionId: transaction.text, payload: payload.text })
    readonly property string incomplete: !queue ? qsTr("Name a queue.") : !payload.text || payload.error ? qsTr("The payload must be JSON.")
                                       : payload.tooLarge ? Native.jsonError(payload.text) : ""
    readonly property var pushed: Workbench.pushed

    // The fields, under their names in Workbench.draft.
    signal edited(changes: var)

    function load(draft: var) {
        partition.text = draft.partition ?? ""
        transaction.text = draft.transactionId ?? ""
        payload.text = draft.payload
    }

    objectName: "composer"
    title: qsTr("Push")
    spacing: 10

    Shortcut {
        sequences: ["Ctrl+Return", "Ctrl+Enter"]
        enabled: push.enabled && root.visible
        onActivated: push.clicked()
    }

    RowLayout {
        spacing: 8

        Labelled {
            label: qsTr("Partition")

            TextField {
                id: partition
                Layout.fillWidth: true
                objectName: "partition"
                label: qsTr("Partition")
                placeholderText: "Default"
                onTextEdited: root.edited({ partition: text })
            }
        }
        Labelled {
            label: qsTr("Transaction id")

            TextField {
                id: transaction
                Layout.fillWidth: true
                objectName: "transactionId"
                label: qsTr("Transaction id")
                placeholderText: qsTr("A new one each time")
                onTextEdited: root.edited({ transactionId: text })
            }
        }
    }
    Labelled {
        label: qsTr("Payload")

        PayloadEditor {
            id: payload
            objectName: "editor"
            lines: 12
            onEdited: text => root.edited({ payload: text })
        }
    }
    Buttons {
        Button {
            id: push
            objectName: "push"
            kind: "primary"
            text: qsTr("Push")
            tip: qsTr("Ctrl+Enter")
            whyNot: Workbench.whyNot || root.incomplete
            onClicked: Workbench.push(root.message)
        }
        Button {
            iconName: "copy"
            text: qsTr("Copy as curl")
            whyNot: root.incomplete
            onClicked: Native.copy(Session.curl("/api/v1/push", Workbench.pushBody(root.message)))
        }
    }
    Notice {
        visible: root.pushed.queue !== undefined
        objectName: "pushed"
        tone: root.pushed.error ? "critical" : root.pushed.status === "queued" ? "ok" : "warning"
        title: root.pushed.error ? qsTr("Not pushed")
             : root.pushed.status === "duplicate" ? qsTr("Not stored again")
             : root.pushed.status === "buffered" ? qsTr("Spooled until the database is back") : qsTr("Pushed to %1").arg(root.pushed.queue ?? "")
        text: root.pushed.error
              || (root.pushed.status === "duplicate" ? qsTr("The partition already has the transaction id %1.") : qsTr("Transaction id %1")).arg(root.pushed.transaction_id ?? "")

        Button {
            visible: !root.pushed.error
            text: qsTr("See the partition")
            onClicked: Navigator.open("/partition", { queue: root.pushed.queue, partition: root.pushed.partition || "Default" })
        }
    }
}
