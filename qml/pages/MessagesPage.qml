import QtQuick
import QtQuick.Layouts
import Laneway
import "../controls"
import "../theme"
import "messages"

Page {
    id: root

    readonly property string queue: params.queue ?? ""
    readonly property string partition: params.partition ?? ""
    readonly property string tab: params.tab === "tail" || params.tab === "traces" ? params.tab : "browse"
    readonly property string view: tab === "traces" || queue ? tab : "choose"
    readonly property var filter: ({ queue, partition, offset: params.offset, from: params.from, to: params.to, q: params.q,
                                     field: params.field, value: params.field ? params.value : "" })
    readonly property bool narrowed: !!(params.from || params.to || params.q || params.field || params.offset)
    readonly property var unselected: ({ open: "", offset: "" })
    // `open` is "offset:partition". A link that starts the list at an offset opens that message.
    readonly property var address: {
        const named = /^(\d+):([^]*)$/.exec(params.open ?? params.offset + ":" + partition)
        return queue && tab !== "traces" && named && named[2] ? { queue, partition: named[2], offset: Number(named[1]) } : null
    }

    title: qsTr("Messages")
    subtitle: queue ? qsTr("in %1").arg(queue) : ""
    crumbs: queue ? [{ label: title, place: "/messages" }, { label: queue, place: Navigator.placeOf("/queue", { queue }) }]
                  : [{ label: title }]
    feed: view === "browse" ? messages : view === "traces" ? traces.feed : view === "choose" ? chooser.list : null
    actions: [
        Button {
            visible: root.view === "browse"
            text: qsTr("Refresh")
            onClicked: {
                browser.contentY = 0
                messages.reorder()
            }
        },
        ExportButton {
            visible: root.view === "browse"
            what: "messages"
            filter: root.filter
        },
        Button {
            visible: root.view === "tail"
            iconName: tail.following ? "pause" : "play"
            text: tail.following ? qsTr("Stop following") : qsTr("Follow")
            onClicked: tail.following = !tail.following
        },
        ActionButton {
            visible: root.view === "browse" || root.view === "tail"
            text: qsTr("Push…")
            request: root.partition ? { action: "push", queue: root.queue, partition: root.partition } : { action: "push", queue: root.queue }
        }
    ]

    panel: Panel {
        open: !!root.address || !!traces.opened
        title: root.address ? Format.address(root.address.partition, root.address.offset) : traces.opened?.eventType ?? ""
        onClosed: Navigator.amend(Object.assign({ trace: "" }, root.unselected))

        ColumnLayout {
            visible: !!root.address
            spacing: 6

            Fact {
                label: qsTr("Partition")
                value: root.address?.partition ?? ""
                place: root.address ? Navigator.placeOf("/partition", root.address) : ""
            }
            MessageDetail { address: root.address }
        }
        TraceDetail { trace: traces.opened }
    }

    Tabs {
        tabs: [{ value: "browse", label: qsTr("Browse") }, { value: "tail", label: qsTr("Live tail") },
               { value: "traces", label: qsTr("Traces") }]
        value: root.tab
        onChosen: tab => Navigator.open("/messages", { queue: root.queue, partition: root.partition, tab })

        Choice {
            visible: root.view === "browse"
            quiet: true
            choices: [{ value: "desc", label: qsTr("Newest") }, { value: "asc", label: qsTr("Oldest") }]
            value: root.params.order ?? (root.params.offset ? "asc" : "desc")
            onChosen: order => Navigator.amend({ order })
        }
    }

    Filters {
        visible: root.view !== "traces"

        NameFilter {
            placeholderText: qsTr("Queue: choose")
            value: root.queue
            resets: Object.assign({ partition: "" }, root.unselected)
        }
        TextFilter {
            visible: root.queue !== ""
            parameter: "partition"
            placeholderText: qsTr("Partition: any")
            value: root.partition
            resets: root.unselected
        }
        TimeFilter {
            visible: root.view === "browse"
            from: root.params.from ?? ""
            to: root.params.to ?? ""
        }
        FilterChip {
            label: qsTr("From offset")
            parameter: "offset"
            value: root.params.offset ?? ""
        }
        Status {
            Layout.fillWidth: true
            Layout.preferredWidth: 200
            Layout.leftMargin: 6
            visible: root.view === "tail"
            objectName: "tailStatus"
            of: tail.status
        }
        Spacer { visible: root.view !== "tail" }
    }
    Filters {
        Layout.topMargin: -4
        visible: root.view === "browse"

        TextFilter {
            placeholderText: qsTr("Search payloads")
            value: root.params.q ?? ""
        }
        TextFilter {
            parameter: "field"
            placeholderText: qsTr("Field, as order.id")
            value: root.params.field ?? ""
        }
        TextFilter {
            parameter: "value"
            enabled: !!root.params.field
            placeholderText: qsTr("Equals")
            value: root.params.value ?? ""
        }
    }

    QueueChooser {
        id: chooser
        visible: root.view === "choose"
        active: root.view === "choose"
    }
    MessageTable {
        id: browser
        visible: root.view === "browse"
        name: "messages"
        address: root.address
        showsPartition: root.partition === ""
        emptyIcon: root.narrowed ? "search" : "messages"
        emptyTitle: root.narrowed ? qsTr("No message matches") : qsTr("No messages are retained here")
        emptyText: root.narrowed ? Format.count(scan?.scanned, qsTr("%1 message looked at."), qsTr("%1 messages looked at.")) : ""

        list: PagedList {
            id: messages
            path: root.view === "browse" ? "messages" : ""
            keys: ["offset", "partition"]
            query: root.filter
            order: root.params.order ?? ""
            interval: 0
        }
    }
    LiveTail {
        id: tail
        visible: root.view === "tail"
        queue: root.view === "tail" ? root.queue : ""
        partition: root.partition
        address: root.address
    }
    Traces {
        id: traces
        visible: root.view === "traces"
        params: root.view === "traces" ? root.params : null
    }
}
