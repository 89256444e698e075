import QtQuick
import QtQuick.Layouts
import Laneway
import "../../controls"
import "../../theme"

// One timer or delayed push in full.
ColumnLayout {
    id: root

    property string queue
    // Empty for none.
    property string timerId
    readonly property var timer: resource.notFound ? null : resource.data
    readonly property bool keyed: Format.isKnown(timer?.key)

    visible: timerId !== ""
    objectName: "timer"

    Resource {
        id: resource
        path: root.timerId ? "timer" : ""
        query: ({ queue: root.queue, id: root.timerId })
        interval: 0
    }

    Placeholder {
        Layout.fillWidth: true
        visible: !root.timer
        feed: resource
        iconName: ""
    }
    ColumnLayout {
        visible: !!root.timer
        spacing: 6

        Paragraph {
            text: root.timer?.lastError ?? ""
            tone: "critical"
        }
        Fact {
            visible: root.keyed
            label: qsTr("Key")
            value: root.timer?.key ?? ""
            mono: true
        }
        Fact {
            label: qsTr("Queue")
            value: root.queue
            place: Navigator.placeOf("/queue", { queue: root.queue })
        }
        Fact {
            label: qsTr("Partition")
            value: root.timer?.partition ?? ""
            mono: true
        }
        Fact {
            label: qsTr("Due")
            value: Format.time(root.timer?.deliverAt) + ", " + Format.ago(root.timer?.deliverAt)
            copyText: Format.fullTime(root.timer?.deliverAt)
        }
        Fact {
            label: qsTr("Scheduled")
            value: Format.time(root.timer?.createdAt)
        }
        Envelope { envelope: root.timer?.envelope ?? null }
        PayloadView {
            Layout.topMargin: 6
            text: root.timer?.payload ?? ""
        }
        Buttons {
            Layout.topMargin: 4

            ActionButton {
                text: qsTr("Cancel the timer…")
                request: Object.assign({ action: "cancelTimer", queue: root.queue }, root.keyed ? { key: root.timer?.key } : { id: root.timerId })
            }
            Button {
                text: qsTr("Copy")
                onClicked: Native.copy(root.timer.payload)
            }
        }
    }
}
