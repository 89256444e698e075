import QtQuick
import QtQuick.Layouts
import Laneway
import "../../controls"
import "../../theme"

// One trace in full.
ColumnLayout {
    id: root

    property var trace: null

    visible: !!trace
    objectName: "trace"
    spacing: 6

    Fact {
        label: qsTr("Time")
        value: Format.preciseTime(root.trace?.createdAt)
    }
    Fact {
        visible: value !== ""
        label: qsTr("Queue")
        value: root.trace?.queue ?? ""
        place: Navigator.placeOf("/queue", { queue: value })
    }
    Fact {
        visible: value !== ""
        label: qsTr("Partition")
        value: root.trace?.partition ?? ""
        place: Navigator.placeOf("/partition", { queue: root.trace?.queue, partition: value })
    }
    Fact {
        visible: value !== ""
        label: qsTr("Group")
        value: Format.group(root.trace?.group)
    }
    Fact {
        label: qsTr("Transaction id")
        value: root.trace?.transactionId ?? ""
        mono: true
        place: Navigator.placeOf("/search", { q: value })
    }
    Repeater {
        model: root.trace?.names.length ?? 0

        Fact {
            required property int index

            label: qsTr("Name")
            value: root.trace?.names[index] ?? ""
            mono: true
            place: Navigator.placeOf("/messages", { tab: "traces", name: value })
        }
    }
    PayloadView {
        Layout.topMargin: 6
        text: root.trace?.data ?? ""
    }
    CopyButton {
        Layout.topMargin: 4
        text: qsTr("Copy")
        value: root.trace?.data ?? ""
    }
}
