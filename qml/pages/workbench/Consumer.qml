import QtQuick
import QtQuick.Layouts
import Laneway
import "../../controls"

// Pops as a group, and says why if nothing comes.
Card {
    id: root

    property string queue
    property string subscriptionMode
    readonly property var popped: Workbench.popped
    readonly property bool wasEmpty: popped.count === 0
    readonly property bool batchIsValid: /^[1-9][0-9]?$/.test(batch.text) && Number(batch.text) <= 50

    // The fields, under their names in Workbench.draft.
    signal edited(changes: var)

    function load(draft: var) {
        group.text = draft.group ?? ""
        partition.text = draft.fromPartition ?? ""
        batch.text = draft.batch
        subscriptionMode = draft.subscriptionMode
    }

    objectName: "consumer"
    title: qsTr("Pop")
    spacing: 10

    Resource {
        id: why
        path: root.wasEmpty ? "empty-pop" : ""
        query: ({ queue: root.popped.queue ?? "", group: root.popped.group ?? "", partition: root.popped.partition ?? "" })
    }

    RowLayout {
        spacing: 8

        Labelled {
            label: qsTr("Group")

            NameField {
                id: group
                Layout.fillWidth: true
                objectName: "group"
                label: qsTr("Group")
                kind: "group"
                queue: root.queue
                placeholderText: qsTr("Queue mode")
                onTextEdited: root.edited({ group: text })
            }
        }
        Labelled {
            label: qsTr("Partition")

            TextField {
                id: partition
                Layout.fillWidth: true
                objectName: "partition"
                label: qsTr("Partition")
                placeholderText: qsTr("Any")
                onTextEdited: root.edited({ fromPartition: text })
            }
        }
        Labelled {
            Layout.maximumWidth: 60
            label: qsTr("Batch")

            TextField {
                id: batch
                Layout.fillWidth: true
                objectName: "batch"
                label: qsTr("Batch")
                invalid: !root.batchIsValid
                onTextEdited: root.edited({ batch: text })
            }
        }
    }
    Buttons {
        Button {
            objectName: "pop"
            kind: "primary"
            text: qsTr("Pop")
            whyNot: Workbench.whyNot || (!root.queue ? qsTr("Name a queue.") : root.batchIsValid ? "" : qsTr("A batch here is from 1 to 50 messages."))
            onClicked: Workbench.pop({ queue: root.queue, group: group.text, partition: partition.text, batch: batch.text,
                                       subscriptionMode: group.text ? root.subscriptionMode : "" })
        }
        Select {
            visible: group.text !== ""
            objectName: "subscriptionMode"
            label: qsTr("A new group gets")
            choices: [{ value: "new", label: qsTr("new messages") }, { value: "all", label: qsTr("all messages") }]
            value: root.subscriptionMode
            onChosen: value => {
                root.subscriptionMode = value
                root.edited({ subscriptionMode: value })
            }
        }
    }
    Notice {
        visible: !!root.popped.error
        tone: "critical"
        title: qsTr("The pop failed")
        text: root.popped.error ?? ""
    }
    Notice {
        readonly property bool ready: why.data?.reason === "ready"

        visible: root.wasEmpty
        objectName: "emptyPop"
        tone: ready ? "ok" : why.data?.fix ? "warning" : "info"
        title: ready ? qsTr("There is something to pop now") : qsTr("The pop was empty")
        text: why.data?.text ?? (why.error || qsTr("Asking why…"))

        ActionButton {
            visible: !!why.data?.fix
            objectName: "fix"
            text: (why.data?.fix?.label ?? "") + "…"
            request: why.data?.fix?.request ?? null
        }
    }
}
