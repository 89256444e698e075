import QtQuick
import Laneway
import "../controls"
import "state"

Page {
    id: root

    readonly property string tab: params.tab === "kv" || params.tab === "streams" ? params.tab : "timers"
    readonly property string timerId: tab === "timers" ? params.id ?? "" : ""
    readonly property string key: tab === "kv" ? params.key ?? "" : ""
    // The queue of the open timer, or the namespace of the open entry.
    readonly property string owner: params["in"] ?? (tab === "kv" ? params.namespace : params.queue) ?? ""
    readonly property PagedList list: tab === "timers" ? timers.list : tab === "kv" ? entries.list : streams.list

    title: qsTr("Timers and state")
    feed: list
    actions: ActionButton {
        visible: root.tab === "kv"
        iconName: "plus"
        text: qsTr("Set a value…")
        request: root.params.namespace ? { action: "putKv", namespace: root.params.namespace } : { action: "putKv" }
    }

    panel: Panel {
        open: root.timerId !== "" || root.key !== ""
        title: root.key || qsTr("Timer")
        onClosed: Navigator.amend({ "in": "", id: "", key: "" })

        TimerDetail {
            queue: root.owner
            timerId: root.timerId
        }
        EntryDetail {
            space: root.owner
            key: root.key
        }
    }

    // The user's own change shows at once, even in a list that is held.
    Connections {
        target: Actions

        function onApplied(operation: var) {
            if (operation.action === "deleteStream")
                Navigator.amend({ name: "" })
            else if (operation.action !== "putKv")
                root.panel.closed()
            root.list.reorder()
        }
    }

    Tabs {
        tabs: [{ value: "timers", label: qsTr("Timers") }, { value: "kv", label: qsTr("Key/value") },
               { value: "streams", label: qsTr("Streams") }]
        value: root.tab
        onChosen: tab => Navigator.open("/state", { tab })
    }

    Filters {
        NameFilter {
            visible: root.tab === "timers"
            value: root.params.queue ?? ""
        }
        TextFilter {
            visible: root.tab === "timers"
            parameter: "partition"
            placeholderText: qsTr("Partition: any")
            value: root.params.partition ?? ""
        }
        TextFilter {
            visible: root.tab === "kv"
            parameter: "namespace"
            placeholderText: qsTr("Namespace: any")
            value: root.params.namespace ?? ""
        }
        TextFilter {
            visible: root.tab === "kv"
            parameter: "prefix"
            placeholderText: qsTr("Prefix: any")
            value: root.params.prefix ?? ""
        }
        TextFilter {
            placeholderText: root.tab === "streams" ? qsTr("Search stream queries") : qsTr("Search keys")
            value: root.params.q ?? ""
        }
    }

    TimerTable {
        id: timers
        visible: root.tab === "timers"
        filter: root.tab === "timers" ? { queue: root.params.queue, partition: root.params.partition, q: root.params.q } : null
        selectedKey: root.timerId
    }
    EntryTable {
        id: entries
        visible: root.tab === "kv"
        filter: root.tab === "kv" ? { namespace: root.params.namespace, prefix: root.params.prefix, q: root.params.q } : null
        selectedKey: root.key ? root.owner + "\n" + root.key : ""
    }
    Streams {
        id: streams
        visible: root.tab === "streams"
        filter: root.tab === "streams" ? { q: root.params.q } : null
        name: root.tab === "streams" ? root.params.name ?? "" : ""
    }
}
