import QtQuick
import QtQuick.Layouts
import Laneway
import "../controls"
import "../theme"

Page {
    id: root

    readonly property string queue: params.queue ?? ""
    readonly property string partition: params.partition ?? ""
    readonly property string tab: params.tab ?? "messages"
    readonly property var detail: resource.data
    readonly property var cursors: detail?.cursors ?? []
    readonly property var target: ({ queue, partition })
    readonly property bool showsMessage: params.offset !== undefined

    function aimed(action: string, fields: var): var {
        return Object.assign({ action }, target, fields)
    }

    function seek(group: string, offset: real) {
        Actions.open(aimed("seek", { group, to: "offset", offset }))
    }

    title: partition
    subtitle: qsTr("in %1").arg(queue)
    crumbs: [{ label: qsTr("Queues"), place: "/queues" },
             { label: queue, place: Navigator.placeOf("/queue", { queue, tab: "partitions" }) }, { label: partition }]
    section: "/queues"
    feed: resource
    needsFeed: true
    verdict: !detail ? null : ({
        tone: "muted",
        label: detail.messages === 0 ? qsTr("No messages are retained")
             : [Format.count(detail.messages, qsTr("%1 message"), qsTr("%1 messages")),
                qsTr("offsets %1 to %2").arg(Format.number(detail.strip.tail)).arg(Format.number(detail.strip.head - 1)),
                Format.bytes(detail.bytes)].join(" · ")
    })
    actions: [
        ExportButton {
            what: "messages"
            filter: root.target
        },
        ActionButton {
            text: qsTr("Push…")
            request: root.aimed("push", {})
        },
        MenuButton {
            MenuItem {
                text: qsTr("Search its payloads")
                onTriggered: Navigator.open("/messages", root.target)
            }
            MenuItem {
                text: qsTr("Pause…")
                request: root.aimed("pause", {})
            }
            MenuItem {
                text: qsTr("Resume…")
                request: root.aimed("resume", {})
            }
            MenuItem {
                text: qsTr("Purge…")
                tone: "critical"
                request: root.aimed("purge", {})
            }
        }
    ]

    panel: Panel {
        open: root.showsMessage || !!root.params.group
        title: root.showsMessage ? qsTr("Offset %1").arg(Format.number(Number(root.params.offset))) : Format.group(root.params.group)
        subtitle: qsTr("in %1").arg(root.partition)
        onClosed: Navigator.amend({ group: "", offset: "" })

        MessageDetail {
            visible: root.showsMessage
            address: root.showsMessage ? Object.assign({ offset: Number(root.params.offset) }, root.target) : null

            MenuButton {
                visible: root.cursors.length > 0
                text: qsTr("Seek here…")
                whyNot: Session.whyNot

                Repeater {
                    model: root.cursors.length

                    MenuItem {
                        required property int index

                        objectName: "seek:" + text
                        implicitHeight: Theme.control
                        text: Format.group(root.cursors[index]?.group)
                        onTriggered: root.seek(root.cursors[index].group, Number(root.params.offset))
                    }
                }
            }
        }
        CursorDetail {
            detail: root.detail
            group: root.showsMessage ? "" : root.params.group ?? ""
        }
    }

    Resource {
        id: resource
        path: "partition"
        query: root.target
        interval: 1000
    }

    RowLayout {
        Layout.fillHeight: false
        spacing: Theme.gap

        Buttons {
            objectName: "elsewhere"
            spacing: 10

            Label {
                text: root.detail?.elsewhere.length > 0 ? qsTr("Also in") : qsTr("In no other queue")
                tone: "muted"
            }
            Repeater {
                model: root.detail?.elsewhere.length ?? 0

                Link {
                    required property int index
                    readonly property var other: root.detail?.elsewhere[index] ?? {}

                    width: Math.min(implicitWidth, 220)
                    text: other.queue + " (" + Format.number(other.messages) + ")"
                    place: Navigator.placeOf("/partition", { queue: other.queue, partition: root.partition })
                }
            }
        }
        StripLegend { Layout.alignment: Qt.AlignBottom }
    }

    DataTable {
        name: "cursors"
        maxRows: 6
        rowHeight: 40
        selectedKey: root.showsMessage ? "" : root.params.group ?? ""
        emptyIcon: ""
        emptyTitle: qsTr("No group reads this queue yet")
        onActivated: row => Navigator.amend({ group: row.group, offset: "" })

        emptyContent: Strip {
            Layout.fillWidth: true
            strip: root.detail?.strip ?? null
        }

        list: PagedList {
            keys: ["group"]
            items: root.cursors
        }

        TableColumn {
            title: qsTr("Group")
            width: 84
            stretch: 0.5
            text: row => Format.group(row.group)
        }
        TableColumn {
            title: Session.canWrite ? qsTr("Drag a cursor to seek") : qsTr("Consumed · leased · waiting")
            width: 130
            stretch: 4

            cell: TableCell {
                id: cell

                SeekStrip {
                    anchors.fill: parent
                    label: Format.group(cell.row.group)
                    strip: Object.assign({}, root.detail?.strip, { cursor: cell.row.offset, leaseEnd: cell.row.lease ? cell.row.lease.toOffset + 1 : null })
                    onSeekWanted: offset => root.seek(cell.row.group, offset)
                }
            }
        }
        TableColumn {
            title: qsTr("Next offset")
            width: 76
            optional: 2
            numeric: true
            text: row => Format.number(row.offset)
        }
        TableColumn {
            title: qsTr("Lag")
            width: 52
            optional: 1
            numeric: true
            text: row => Format.number(row.lag)
            tone: row => row.lag ? "" : "muted"
        }
        StatusColumn {
            title: qsTr("Why")
            member: "why"
            width: 210
            stretch: 2
        }
    }

    Tabs {
        tabs: [{ value: "messages", label: qsTr("Messages"), count: root.detail?.messages },
               { value: "leases", label: qsTr("Leases"), count: root.cursors.filter(cursor => cursor.lease).length },
               { value: "deadLetters", label: qsTr("Dead letters"), count: root.detail?.deadLetters },
               { value: "timers", label: qsTr("Timers"), count: root.detail?.timers }]
        value: root.tab
        onChosen: tab => Navigator.amend({ tab })

        SearchField {
            Layout.fillWidth: true
            Layout.maximumWidth: 140
            visible: root.tab === "messages"
            iconName: ""
            placeholderText: qsTr("From offset")
            value: root.params.start ?? ""
            onCommitted: start => Navigator.amend({ start: start.replace(/[, ]/g, "") })
        }
    }

    DataTable {
        visible: root.tab === "messages"
        name: "partitionMessages"
        selectedKey: root.params.offset ?? ""
        emptyIcon: "messages"
        emptyTitle: qsTr("No messages are retained here")
        onActivated: row => Navigator.amend({ offset: row.offset })

        list: PagedList {
            path: root.tab === "messages" ? "messages" : ""
            keys: ["offset"]
            query: Object.assign({ offset: root.params.start }, root.target)
        }

        TableColumn {
            title: qsTr("Offset")
            width: 64
            numeric: true
            text: row => Format.number(row.offset)
        }
        TableColumn {
            title: qsTr("Pushed")
            width: 136
            optional: 1
            text: row => Format.preciseTime(row.createdAt).slice(0, 19)
        }
        TableColumn {
            title: qsTr("Transaction id")
            width: 130
            stretch: 1
            optional: 2
            mono: true
            text: row => row.transactionId
        }
        PayloadColumn {}
    }

    LeaseTable {
        visible: root.tab === "leases"
        filter: root.target
    }

    DataTable {
        visible: root.tab === "deadLetters"
        name: "partitionDeadLetters"
        emptyIcon: "dead-letters"
        emptyTitle: qsTr("No dead letters")
        onActivated: row => Navigator.open("/dead-letters", Object.assign({ id: row.id }, root.target))

        list: PagedList {
            path: root.tab === "deadLetters" ? "dead-letters" : ""
            keys: ["id"]
            query: root.target
        }

        TableColumn {
            title: qsTr("Offset")
            width: 64
            numeric: true
            text: row => Format.number(row.offset)
        }
        TableColumn {
            title: qsTr("Failed at")
            width: 136
            optional: 1
            text: row => Format.time(row.failedAt)
        }
        TableColumn {
            title: qsTr("Group")
            text: row => Format.group(row.group)
        }
        TableColumn {
            title: qsTr("Error")
            width: 180
            stretch: 1
            text: row => row.error
            tone: () => "critical"
        }
    }

    DataTable {
        visible: root.tab === "timers"
        name: "partitionTimers"
        emptyIcon: "state"
        emptyTitle: qsTr("No timers")
        onActivated: row => Navigator.open("/state", Object.assign({ tab: "timers", "in": root.queue, id: row.id }, root.target))

        list: PagedList {
            path: root.tab === "timers" ? "timers" : ""
            keys: ["id"]
            query: root.target
        }

        TableColumn {
            title: qsTr("Key")
            width: 130
            stretch: 1
            mono: true
            text: row => row.key ?? qsTr("a delayed push")
        }
        TableColumn {
            title: qsTr("Due")
            text: row => Format.ago(row.deliverAt)
        }
        PayloadColumn {}
    }
}
