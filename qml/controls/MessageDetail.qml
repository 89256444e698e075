import QtQuick
import QtQuick.Layouts
import Laneway
import "../theme"

// One message in full, read on request: where each group stands with it, its envelope and payload.
ColumnLayout {
    id: root

    // Its `queue`, `partition` and `offset`; null for none.
    property var address: null
    // The Message of the API, once it has come.
    readonly property var message: resource.data
    readonly property var target: address ? { queue: address.queue, partition: address.partition, offset: address.offset } : ({})
    // Further buttons.
    default property alias buttons: buttonRow.data

    spacing: 8

    Resource {
        id: resource
        path: root.address ? "message" : ""
        query: root.target
        interval: 0
    }

    Placeholder {
        Layout.fillWidth: true
        visible: !root.message
        feed: resource
        iconName: ""
    }
    ColumnLayout {
        visible: !!root.message
        spacing: 6

        Fact {
            label: qsTr("Pushed")
            value: Format.preciseTime(root.message?.createdAt)
        }
        Fact {
            label: qsTr("Transaction id")
            value: root.message?.transactionId ?? ""
            mono: true
        }
        Fact {
            label: qsTr("Message id")
            value: root.message?.messageId ?? ""
            mono: true
        }
        Fact {
            label: qsTr("Size")
            value: Format.bytes(root.message?.payloadBytes)
        }
        Fact {
            visible: !!root.message?.audience
            label: qsTr("Only for")
            value: (root.message?.audience ?? []).map(Format.group).join(", ")
        }
        Envelope { envelope: root.message?.envelope ?? null }
        Fact {
            label: qsTr("Traces")
            value: qsTr("Show")
            place: Navigator.placeOf("/messages", { tab: "traces", queue: root.target.queue, partition: root.target.partition,
                                                    transactionId: root.message?.transactionId })
        }
        Repeater {
            model: root.message?.groups ?? []

            Fact {
                required property var modelData

                label: Format.group(modelData.group)
                value: Format.words(modelData.state).toLowerCase().replace("dead ", "dead-")
                tone: ({ deadLettered: "critical", leased: "warning", waiting: "info" })[modelData.state] ?? ""
            }
        }
        PayloadView {
            Layout.topMargin: 4
            text: root.message?.payload ?? ""
            maxLines: Math.max(12, (root.Window.height - 440) / lineHeight)
        }
        Buttons {
            id: buttonRow
            Layout.topMargin: 4

            Button {
                text: qsTr("Copy")
                onClicked: Native.copy(root.message.payload)
            }
            ActionButton {
                text: qsTr("Resend…")
                request: Object.assign({ action: "resend" }, root.target)
            }
            Button {
                text: qsTr("Edit and resend…")
                whyNot: Session.whyNot
                onClicked: Actions.open(Object.assign({ action: "resend", payload: root.message.payload }, root.target))
            }
        }
    }
}
