import QtQuick
import QtQuick.Layouts
import Laneway
import "../theme"

// One group's cursor in one partition: the message that it is at, and what can move it.
ColumnLayout {
    id: root

    // A reply of `partition`, and the group to show.
    property var detail: null
    property string group
    readonly property var cursor: detail?.cursors.find(each => each.group === group) ?? null
    readonly property var lease: cursor?.lease ?? null
    readonly property string why: cursor?.why.state ?? ""
    readonly property bool hasHead: cursor?.lag > 0
    readonly property bool stuck: why === "held" || why === "crashLoop" || why === "backingOff"

    function aimed(action: string): var {
        return { action, queue: detail?.queue, group, partition: detail?.partition }
    }

    visible: cursor !== null
    objectName: "cursorDetail"
    spacing: 8

    Resource {
        id: head
        path: root.hasHead ? "message" : ""
        query: ({ queue: root.detail?.queue, partition: root.detail?.partition, offset: root.cursor?.offset })
        interval: 0
    }

    Status {
        Layout.fillWidth: true
        of: root.cursor?.why ?? null
    }
    Strip {
        Layout.fillWidth: true
        strip: root.cursor ? Object.assign({}, root.detail.strip, { cursor: root.cursor.offset, leaseEnd: root.lease ? root.lease.toOffset + 1 : null }) : null
    }
    Paragraph {
        text: root.cursor?.lastError ?? ""
        tone: "critical"
        maximumLineCount: 5
    }
    Buttons {
        ActionButton {
            visible: root.hasHead
            kind: root.stuck ? "primary" : "normal"
            text: qsTr("Dead-letter the head…")
            request: root.aimed("deadLetterHead")
        }
        // In a crash loop the lease comes and goes, and nothing may move with it.
        ActionButton {
            visible: !root.cursor?.held
            text: qsTr("Release the lease…")
            whyNot: Session.whyNot || (root.lease ? "" : qsTr("No worker holds a lease now."))
            request: ({ action: "releaseLease", leaseId: root.lease?.leaseId })
        }
        ActionButton {
            visible: !!root.cursor?.held
            text: qsTr("Release the hold…")
            request: root.aimed("releaseHold")
        }
    }
    Divider {
        Layout.topMargin: 4
        Layout.bottomMargin: 4
    }
    Fact {
        label: qsTr("Next offset")
        value: Format.number(root.cursor?.offset)
    }
    Fact {
        label: qsTr("Lag")
        value: Format.number(root.cursor?.lag) + (root.hasHead ? qsTr(", oldest %1").arg(Format.duration(root.cursor.lagSeconds)) : "")
    }
    Fact {
        label: qsTr("Deliveries")
        value: Format.number(root.cursor?.deliveries)
    }
    Fact {
        label: qsTr("Failures")
        value: Format.number(root.cursor?.failures)
    }
    Fact {
        visible: root.cursor?.failures > 0 || !!root.cursor?.notBefore
        label: qsTr("Next try")
        value: Format.ago(root.cursor?.notBefore)
    }
    Fact {
        label: qsTr("Lease holder")
        value: root.lease ? root.lease.worker ?? Format.unknown : qsTr("Nobody")
        mono: !!root.lease
    }
    Fact {
        label: qsTr("Lease ends")
        value: root.lease && Format.secondsSince(root.lease.expiresAt) > -1 ? qsTr("now") : Format.ago(root.lease?.expiresAt)
    }
    Buttons {
        Layout.topMargin: 4

        ActionButton {
            text: qsTr("Seek…")
            request: root.aimed("seek")
        }
        ActionButton {
            visible: root.hasHead
            text: qsTr("Skip the head…")
            request: root.aimed("skipHead")
        }
        ActionButton {
            visible: !root.cursor?.held
            text: qsTr("Hold…")
            request: root.aimed("hold")
        }
        ActionButton {
            text: root.cursor?.paused ? qsTr("Resume…") : qsTr("Pause…")
            request: root.aimed(root.cursor?.paused ? "resume" : "pause")
        }
        Button {
            visible: Navigator.path !== "/partition"
            text: qsTr("Open the partition")
            onClicked: Navigator.open("/partition", { queue: root.detail.queue, partition: root.detail.partition, group: root.group })
        }
    }
    RowLayout {
        Layout.topMargin: 4
        visible: !!head.data

        Heading { text: qsTr("The message at %1").arg(Format.number(head.data?.offset)) }
        CopyButton { value: head.data?.payload ?? "" }
    }
    PayloadView {
        visible: !!head.data
        text: head.data?.payload ?? ""
        maxLines: Math.max(12, (root.Window.height - 520) / lineHeight)
    }
}
