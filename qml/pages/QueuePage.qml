import QtQuick
import QtQuick.Layouts
import Laneway
import "../controls"
import "../theme"

Page {
    id: root

    readonly property string queue: params.queue ?? ""
    readonly property string tab: params.tab ?? "groups"
    readonly property var detail: resource.data
    readonly property var scope: Array.of(detail?.namespace, detail?.task).filter(part => part)

    title: queue
    // By default they are the parts of its name, which need no repeating.
    subtitle: scope.join(".") === queue ? "" : scope.join(" · ")
    crumbs: [{ label: qsTr("Queues"), place: "/queues" }, { label: queue }]
    section: "/queues"
    verdict: detail?.verdict ?? null
    feed: resource
    needsFeed: true
    actions: [
        ActionButton {
            text: root.detail?.paused ? qsTr("Resume…") : qsTr("Pause…")
            request: ({ action: root.detail?.paused ? "resume" : "pause", queue: root.queue })
        },
        ActionButton {
            text: qsTr("Configure…")
            request: ({ action: "configureQueue", queue: root.queue })
        },
        ActionButton {
            kind: "primary"
            text: qsTr("Push…")
            request: ({ action: "push", queue: root.queue })
        },
        MenuButton {
            visible: !Account.hidesWrites

            MenuItem {
                text: qsTr("Import…")
                request: ({ action: "import", queue: root.queue })
            }
            MenuItem {
                text: qsTr("Purge…")
                tone: "critical"
                request: ({ action: "purge", queue: root.queue })
            }
            MenuItem {
                text: qsTr("Delete…")
                tone: "critical"
                request: ({ action: "deleteQueue", queue: root.queue })
            }
        }
    ]

    Resource {
        id: resource
        path: "queue"
        query: ({ queue: root.queue })
    }

    Figures {
        Figure {
            label: qsTr("Messages")
            value: Format.number(root.detail?.messages)
            note: Format.count(root.detail?.partitions, qsTr("in %1 partition"), qsTr("in %1 partitions"))
            place: Navigator.placeOf("/messages", { queue: root.queue })
        }
        Figure {
            label: qsTr("In")
            value: Format.rate(root.detail?.rates?.pushed)
            note: qsTr("out %1").arg(Format.rate(root.detail?.rates?.consumed))
        }
        Figure {
            label: qsTr("Lag")
            value: Format.number(root.detail?.lag)
            note: root.detail?.lag === 0 ? qsTr("all caught up") : qsTr("oldest %1").arg(Format.duration(root.detail?.lagSeconds))
            place: Navigator.placeOf("/groups", { queue: root.queue })
        }
        Figure {
            label: qsTr("Stored")
            value: Format.bytes(root.detail?.bytes)
            note: Format.isKnown(root.detail?.bytesPerDay) ? Format.growth(root.detail.bytesPerDay) : ""
        }
        DeadLetterFigure {
            of: root.detail
            place: Navigator.placeOf("/dead-letters", { queue: root.queue })
        }
        Figure {
            label: qsTr("Timers")
            value: Format.number(root.detail?.timers)
            place: Navigator.placeOf("/state", { queue: root.queue })
        }
    }
    Charts {
        queue: root.queue
        range: root.params.range ?? "15m"
        plotHeight: root.height > 720 ? 90 : 50
        shown: ["rates", "lag", "bytes"]
    }
    Tabs {
        Layout.topMargin: -Theme.gapSmall
        tabs: [{ value: "groups", label: qsTr("Groups"), count: root.detail?.groups },
               { value: "partitions", label: qsTr("Partitions"), count: root.detail?.partitions },
               { value: "options", label: qsTr("Options") }]
        value: root.tab
        onChosen: tab => Navigator.amend({ tab, q: "", sort: "", order: "" })

        SearchField {
            Layout.fillWidth: true
            Layout.maximumWidth: 220
            visible: root.tab === "partitions"
            placeholderText: qsTr("Search partitions")
            value: root.params.q ?? ""
            onCommitted: q => Navigator.amend({ q })
        }
    }

    GroupTable {
        visible: root.tab === "groups"
        queue: root.queue
        params: root.params
    }
    DataTable {
        visible: root.tab === "partitions"
        name: "partitions"
        sortsPlace: true
        emptyIcon: "partition"
        emptyTitle: root.params.q ? qsTr("No partition matches") : qsTr("No partitions yet")
        emptyText: root.params.q ? "" : qsTr("Pushing to a new name makes one.")
        onActivated: row => Navigator.open("/partition", { queue: root.queue, partition: row.partition })

        list: PagedList {
            path: root.tab === "partitions" ? "partitions" : ""
            keys: ["partition"]
            restless: true
            query: ({ queue: root.queue, q: root.params.q })
            sort: root.params.sort ?? "lag"
            order: root.params.order ?? ""
            pageSize: 200
        }

        TableColumn {
            title: qsTr("Partition")
            width: 130
            stretch: 1
            mono: true
            sort: "name"
            text: row => row.partition
        }
        StripColumn {
            title: qsTr("Consumed · leased · waiting")
            width: 164
        }
        TableColumn {
            title: qsTr("Messages")
            width: 80
            numeric: true
            sort: "messages"
            text: row => Format.number(row.messages)
        }
        TableColumn {
            title: qsTr("Size")
            width: 64
            optional: 3
            numeric: true
            text: row => Format.bytes(row.bytes)
        }
        TableColumn {
            title: qsTr("Lag")
            width: 70
            numeric: true
            sort: "lag"
            text: row => Format.number(row.lag)
            tone: row => row.lag ? "" : "muted"
        }
        TableColumn {
            title: qsTr("Last push")
            width: 84
            optional: 2
            numeric: true
            sort: "lastPushAt"
            text: row => Format.ago(row.lastPushAt)
            tone: () => "muted"
        }
    }
    QueueOptions {
        visible: root.tab === "options"
        detail: root.detail
    }
}
