import QtQuick
import QtQuick.Layouts
import Laneway
import "../../controls"
import "../../theme"

// One dead letter in full.
Panel {
    id: root

    property string letterId
    property bool showsWholeError: false
    readonly property var letter: resource.data
    readonly property bool inBin: !!letter?.discardedAt
    readonly property var filter: ({ ids: [letterId] })

    function link(path: string, more: var): string {
        return Navigator.placeOf(path, Object.assign({ queue: letter?.queue }, more))
    }

    objectName: "letter"
    open: letterId !== ""
    title: letter ? Format.address(letter.partition, letter.offset) : qsTr("Dead letter")
    onLetterIdChanged: showsWholeError = false
    onClosed: Navigator.amend({ id: "" })

    Resource {
        id: resource
        path: root.letterId ? "dead-letter" : ""
        query: ({ id: root.letterId })
        interval: 0
    }

    Placeholder {
        Layout.fillWidth: true
        visible: !root.letter || resource.notFound
        feed: resource
        iconName: ""
    }
    ColumnLayout {
        visible: !!root.letter && !resource.notFound
        spacing: 6

        Paragraph {
            id: error
            text: (root.letter?.error ?? qsTr("The consumer gave no error.")).slice(0, 20000)
            tip: ""
            tone: "critical"
            maximumLineCount: root.showsWholeError ? 400 : 5
        }
        Buttons {
            visible: error.truncated || root.showsWholeError
            spacing: Theme.gap

            Link {
                text: root.showsWholeError ? qsTr("Show less") : qsTr("Show more")
                onClicked: root.showsWholeError = !root.showsWholeError
            }
            Link {
                text: qsTr("Copy the error")
                onClicked: Native.copy(root.letter.error)
            }
        }
        Strip {
            Layout.fillWidth: true
            Layout.topMargin: 4
            visible: !!root.letter?.strip
            strip: root.letter?.strip ?? null
        }
        Paragraph {
            visible: root.letter?.laterProcessed > 0
            text: Format.count(root.letter?.laterProcessed, qsTr("%1 later message in this partition was already processed."),
                               qsTr("%1 later messages in this partition were already processed."))
            tone: "warning"
        }
        Notice {
            visible: !!(root.letter?.damaged || root.letter?.unreadable)
            tone: "critical"
            text: root.letter?.unreadable ? qsTr("It cannot be shown: %1.").arg(root.letter.unreadable)
                                          : qsTr("Its stored copy cannot be read.")
        }
        Divider {
            Layout.topMargin: 4
            Layout.bottomMargin: 4
        }
        Fact {
            label: qsTr("Queue")
            value: root.letter?.queue ?? ""
            place: root.link("/queue", {})
        }
        Fact {
            label: qsTr("Partition")
            value: root.letter?.partition ?? ""
            place: root.link("/partition", { partition: root.letter?.partition })
        }
        Fact {
            label: qsTr("Group")
            value: Format.group(root.letter?.group)
            place: root.link("/group", { group: root.letter?.group })
        }
        Fact {
            label: qsTr("Pushed")
            value: Format.preciseTime(root.letter?.createdAt)
        }
        Fact {
            label: qsTr("Failed")
            value: Format.preciseTime(root.letter?.failedAt)
        }
        Fact {
            visible: root.inBin
            label: qsTr("Discarded")
            value: Format.time(root.letter?.discardedAt)
        }
        Fact {
            label: qsTr("Tries")
            value: Format.number(root.letter?.deliveries)
        }
        Fact {
            visible: root.letter?.redrives > 0
            label: qsTr("Redriven")
            value: Format.count(root.letter?.redrives, qsTr("%1 time"), qsTr("%1 times"))
        }
        Fact {
            visible: value !== ""
            label: qsTr("Last worker")
            value: root.letter?.worker ?? ""
        }
        Fact {
            label: qsTr("Transaction id")
            value: root.letter?.transactionId ?? ""
            mono: true
        }
        Envelope { envelope: root.letter?.envelope ?? null }
        RowLayout {
            Label {
                Layout.fillWidth: true
                text: qsTr("Payload, %1").arg(Format.bytes(root.letter?.payloadBytes))
                tone: "muted"
            }
            Link {
                text: qsTr("Copy")
                onClicked: Native.copy(root.letter.payload)
            }
        }
        PayloadView {
            text: root.letter?.payload ?? ""
            maxLines: 14
        }
    }

    footer: Buttons {
        visible: !!root.letter && !resource.notFound

        ActionButton {
            kind: "primary"
            text: root.inBin ? qsTr("Restore…") : qsTr("Redrive…")
            request: ({ action: root.inBin ? "restore" : "redrive", filter: root.filter })
        }
        Button {
            visible: !root.inBin
            text: qsTr("Edit and redrive…")
            whyNot: Session.whyNot
            onClicked: Actions.open({ action: "redrive", filter: root.filter, payload: root.letter.payload })
        }
        ActionButton {
            visible: !root.inBin
            kind: "quiet"
            text: qsTr("Discard…")
            request: ({ action: "discard", filter: root.filter })
        }
    }
}
