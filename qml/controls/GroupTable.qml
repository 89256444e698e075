import QtQuick
import Laneway
import "../theme"

// The groups of one queue, or of all.
DataTable {
    id: root

    property string queue
    // The place's parameters, for `q`, `sort` and `order`.
    property var params: ({})

    name: "groups"
    sortsPlace: true
    emptyIcon: "groups"
    emptyTitle: params.q ? qsTr("No group matches") : qsTr("No groups yet")
    emptyText: params.q ? "" : qsTr("A group is made by its first pop.")
    emptyContent: CodeBlock {
        visible: !root.params.q
        text: Session.url ? Session.curl("/api/v1/pop/queue/" + encodeURIComponent(root.queue || "hello") + "?consumerGroup=billing&subscriptionMode=all", "") : ""
    }
    onActivated: row => Navigator.open("/group", { queue: row.queue, group: row.group })

    list: PagedList {
        path: root.visible ? "groups" : ""
        keys: ["queue", "group"]
        restless: true
        query: ({ queue: root.queue, q: root.params.q })
        sort: root.params.sort ?? "lag"
        order: root.params.order ?? ""
    }

    TableColumn {
        title: qsTr("Group")
        width: 100
        stretch: 1
        sort: "name"
        text: row => Format.group(row.group)
    }
    TableColumn {
        title: qsTr("Queue")
        width: 100
        stretch: 1
        enabled: !root.queue
        text: row => row.queue
        tone: () => "muted"
    }
    TableColumn {
        title: qsTr("Lag")
        width: 76
        numeric: true
        sort: "lag"
        text: row => (row.lag && row.lagIsUpperBound ? "≤ " : "") + Format.number(row.lag)
        tone: row => row.lag ? "" : "muted"
    }
    TableColumn {
        title: qsTr("Oldest")
        width: 58
        optional: 1
        numeric: true
        sort: "lagSeconds"
        text: row => row.lag === 0 ? "" : Format.duration(row.lagSeconds)
    }
    TableColumn {
        title: qsTr("Trend")
        width: 62
        optional: 3
        numeric: true
        text: row => !Format.isKnown(row.trend) || Math.abs(row.trend) < 0.05 ? Format.trend(row.trend)
                   : (row.trend < 0 ? "−" : "+") + Format.rate(Math.abs(row.trend))
        tone: row => row.trend >= 0.05 && row.verdict.tone !== "ok" ? "warning" : "muted"
    }
    TableColumn {
        title: qsTr("Drains in")
        width: 58
        optional: 6
        numeric: true
        text: row => row.lag === 0 ? "" : Format.duration(row.drainSeconds)
    }
    TableColumn {
        title: qsTr("Out")
        width: 58
        optional: 5
        numeric: true
        text: row => Format.rate(row.rates?.consumed)
    }
    TableColumn {
        title: qsTr("Workers")
        width: 64
        optional: 4
        numeric: true
        sort: "workers"
        text: row => Format.number(row.workers)
    }
    TableColumn {
        title: qsTr("Dead letters")
        width: 86
        optional: 2
        numeric: true
        sort: "deadLetters"
        text: row => Format.number(row.deadLetters)
        tone: row => row.deadLetters ? "critical" : "muted"
    }
    StatusColumn {
        title: qsTr("State")
        member: "verdict"
        stretch: 4
    }
}
