import QtQuick
import QtQuick.Layouts
import Laneway
import "../controls"
import "../theme"

Page {
    id: root

    readonly property string queue: params.queue ?? ""
    readonly property string group: params.group ?? ""
    readonly property string tab: params.tab ?? "partitions"
    readonly property var detail: resource.data
    readonly property var settings: detail?.settings ?? {}

    function aimed(action: string, fields: var): var {
        return Object.assign({ action, queue, group }, fields)
    }

    title: Format.group(group)
    subtitle: qsTr("on %1").arg(queue)
    crumbs: [{ label: qsTr("Groups"), place: "/groups" }, { label: queue, place: Navigator.placeOf("/queue", { queue }) }, { label: title }]
    section: "/groups"
    verdict: detail?.verdict ?? null
    feed: resource
    needsFeed: true
    actions: [
        ActionButton {
            text: root.detail?.paused ? qsTr("Resume…") : qsTr("Pause…")
            request: root.aimed(root.detail?.paused ? "resume" : "pause", {})
        },
        ActionButton {
            text: qsTr("Limit workers…")
            request: root.aimed("limitWorkers", { maxLeases: root.settings.maxLeases })
        },
        ActionButton {
            objectName: "seekGroup"
            text: qsTr("Seek…")
            request: root.aimed("seek", {})
        },
        MenuButton {
            visible: !Account.hidesWrites

            MenuItem {
                text: qsTr("Auto-start…")
                request: root.aimed("pause", { resumeAt: root.settings.resumeAt, resumeAtDepth: root.settings.resumeAtDepth })
            }
            MenuItem {
                text: qsTr("Filter…")
                request: root.aimed("filterGroup", { filter: root.settings.filter })
            }
            MenuItem {
                text: qsTr("Delete…")
                tone: "critical"
                request: root.aimed("deleteGroup", {})
            }
        }
    ]

    panel: Panel {
        open: !!root.params.partition
        title: root.params.partition ?? ""
        subtitle: qsTr("as %1 reads it").arg(root.title)
        onClosed: Navigator.amend({ partition: "" })

        Placeholder {
            Layout.fillWidth: true
            visible: !cursor.cursor
            feed: partition
            title: qsTr("This group does not read this partition")
        }
        CursorDetail {
            id: cursor
            detail: partition.data
            group: root.group
        }
    }

    Resource {
        id: resource
        path: "group"
        query: ({ queue: root.queue, group: root.group })
    }
    Resource {
        id: partition
        path: root.params.partition ? "partition" : ""
        query: ({ queue: root.queue, partition: root.params.partition })
        interval: 1000
    }
    Resource {
        id: emptyPop
        path: root.tab === "settings" ? "empty-pop" : ""
        query: ({ queue: root.queue, group: root.group })
    }

    Figures {
        Figure {
            label: qsTr("Lag")
            value: (root.detail?.lag && root.detail.lagIsUpperBound ? "≤ " : "") + Format.number(root.detail?.lag)
            note: Format.isKnown(root.detail?.trend) ? Format.trend(root.detail.trend) : qsTr("no trend yet")
            noteTone: root.detail?.trend >= 0.05 && root.detail.verdict.tone !== "ok" ? "warning" : "muted"
        }
        Figure {
            label: qsTr("Oldest unread")
            value: root.detail?.lag === 0 ? qsTr("None") : Format.duration(root.detail?.lagSeconds)
            note: root.detail?.deletedUnread ? qsTr("%1 deleted unread").arg(Format.number(root.detail.deletedUnread))
                : !root.detail?.lag || !Format.isKnown(root.detail.trend) ? ""
                : root.detail.verdict.tone === "ok" && !Format.isKnown(root.detail.drainSeconds) ? ""
                : !Format.isKnown(root.detail.drainSeconds) && Format.isKnown(root.detail.retentionInSeconds) ? qsTr("deleted in %1").arg(Format.duration(root.detail.retentionInSeconds))
                : Format.isKnown(root.detail.drainSeconds) ? qsTr("drains in %1").arg(Format.duration(root.detail.drainSeconds)) : qsTr("not draining")
            noteTone: root.detail?.deletedUnread ? "critical" : "muted"
        }
        Figure {
            label: qsTr("Consuming")
            value: Format.rate(root.detail?.rates?.consumed)
            note: qsTr("in %1").arg(Format.rate(root.detail?.rates?.pushed))
        }
        Figure {
            label: qsTr("Leases")
            value: Format.number(root.detail?.leases)
            note: Format.count(root.detail?.workers, qsTr("%1 worker"), qsTr("%1 workers"))
            place: Navigator.placeOf("/leases", { queue: root.queue, group: root.group })
        }
        DeadLetterFigure {
            of: root.detail
            place: Navigator.placeOf("/dead-letters", { queue: root.queue, group: root.group })
        }
    }
    Charts {
        queue: root.queue
        group: root.group
        range: root.params.range ?? "15m"
        plotHeight: root.height > 720 ? 90 : 50
        shown: ["lag", "rates"]
    }
    Tabs {
        Layout.topMargin: -Theme.gapSmall
        tabs: [{ value: "partitions", label: qsTr("Partitions") },
               { value: "workers", label: qsTr("Workers"), count: root.detail?.workerList.length },
               { value: "settings", label: qsTr("Settings") }]
        value: root.tab
        onChosen: tab => Navigator.amend({ tab })

        Select {
            visible: root.tab === "partitions"
            choices: [{ value: "", label: qsTr("Any state") }].concat(
                Object.entries(Object.assign(root.params.state ? { [root.params.state]: 0 } : {}, root.detail?.states))
                    .filter(entry => entry[1] > 0 || entry[0] === root.params.state)
                    .map(entry => ({ value: entry[0], label: Format.words(entry[0]) + " · " + Format.number(entry[1]) })))
            value: root.params.state ?? ""
            onChosen: state => Navigator.amend({ state })
        }
        SearchField {
            Layout.fillWidth: true
            Layout.maximumWidth: 200
            visible: root.tab === "partitions"
            placeholderText: qsTr("Search partitions")
            value: root.params.q ?? ""
            onCommitted: q => Navigator.amend({ q })
        }
    }

    DataTable {
        visible: root.tab === "partitions"
        name: "groupPartitions"
        sortsPlace: true
        selectedKey: root.params.partition ?? ""
        emptyIcon: "ok"
        emptyTitle: root.params.q || root.params.state ? qsTr("No partition matches") : qsTr("No partition is behind")
        onActivated: row => Navigator.amend({ partition: row.partition })

        list: PagedList {
            path: root.tab === "partitions" ? "group-partitions" : ""
            keys: ["partition"]
            restless: true
            query: ({ queue: root.queue, group: root.group, q: root.params.q, state: root.params.state })
            sort: root.params.sort ?? "lagSeconds"
            order: root.params.order ?? ""
        }

        TableColumn {
            title: qsTr("Partition")
            width: 110
            stretch: 0.6
            mono: true
            sort: "name"
            text: row => row.partition
        }
        StripColumn {
            title: qsTr("Consumed · leased · waiting")
            width: 164
            optional: 2
        }
        TableColumn {
            title: qsTr("Lag")
            width: 64
            numeric: true
            sort: "lag"
            text: row => Format.number(row.lag)
        }
        TableColumn {
            title: qsTr("Oldest")
            width: 58
            optional: 1
            numeric: true
            sort: "lagSeconds"
            text: row => row.lag ? Format.duration(row.lagSeconds) : ""
        }
        StatusColumn {
            title: qsTr("Why")
            member: "why"
            width: 170
        }
    }

    DataTable {
        visible: root.tab === "workers"
        name: "workers"
        emptyIcon: "groups"
        emptyTitle: qsTr("No worker has asked for messages lately")
        onActivated: Navigator.open("/leases", { queue: root.queue, group: root.group })

        list: PagedList {
            keys: ["worker"]
            items: root.detail?.workerList ?? []
        }

        TableColumn {
            title: qsTr("Worker")
            stretch: 1
            mono: true
            text: row => row.worker
        }
        TableColumn {
            title: qsTr("Leases")
            numeric: true
            text: row => Format.number(row.leases)
        }
        TableColumn {
            title: qsTr("Last seen")
            numeric: true
            text: row => Format.ago(row.lastSeen)
        }
    }

    RowLayout {
        visible: root.tab === "settings"
        spacing: Theme.gap

        Card {
            Layout.preferredWidth: 100
            Layout.alignment: Qt.AlignTop
            title: qsTr("Settings")

            Repeater {
                model: Object.keys(root.settings).length

                Fact {
                    required property int index
                    readonly property string name: Object.keys(root.settings)[index] ?? ""
                    readonly property var setting: root.settings[name]

                    visible: Format.isKnown(setting) && setting !== false || name === "maxLeases" || name === "filter"
                    label: ({ maxLeases: qsTr("Most leases at once"), resumeAt: qsTr("Starts again at"),
                              resumeAtDepth: qsTr("Starts again at a lag of") })[name] ?? Format.words(name)
                    value: /^\d{4}-\d\d-\d\dT/.test(setting) ? Format.fullTime(setting)
                         : name === "maxLeases" && setting === null ? qsTr("No limit") : Format.setting(setting)
                }
            }
        }
        Card {
            Layout.preferredWidth: 100
            Layout.alignment: Qt.AlignTop
            title: qsTr("Why would a pop come back empty?")

            Paragraph { text: emptyPop.data?.text ?? emptyPop.error }
            ActionButton {
                visible: !!emptyPop.data?.fix
                text: (emptyPop.data?.fix?.label ?? "") + "…"
                request: emptyPop.data?.fix?.request
            }
        }
    }
}
