import QtQuick
import Laneway
import "../../theme"

// The latest messages pushed since it began, newest first. New ones wait while its rows are held.
MessageTable {
    id: root

    // Nothing is asked while it is empty.
    property string queue
    property string partition
    property bool following: true
    readonly property int mostRows: 300
    readonly property var status: ({
        label: error ? qsTr("Not following") : !following ? qsTr("Stopped") : next ? qsTr("Following") : qsTr("Starting"),
        tone: error ? "critical" : following && next ? "ok" : "muted",
        detail: error || Array.of(waiting ? qsTr("newer rows wait while you read") : "",
                                  skipped > 0 ? Format.count(skipped, qsTr("%1 message came too fast to show"),
                                                             qsTr("%1 messages came too fast to show")) : "")
                             .filter(note => note).join("; ")
    })
    property var latest: []
    property bool waiting: false
    property real skipped: 0
    property string next
    property string error
    // The query of the call under way. A reply to any other is dropped.
    property var asked: null

    function begin() {
        asked = null
        latest = []
        skipped = 0
        next = ""
        error = ""
        rows.items = []
        rows.reorder()
        clock.restart()
    }

    function ask() {
        if (asked || !queue || !following)
            return
        const query = { queue, partition, after: next, limit: 100 }
        asked = query
        Session.call(root, "GET", "tail", query, null, reply => {
            if (root.asked === query)
                root.take(reply)
        })
    }

    function take(reply: var) {
        asked = null
        error = reply.error
        if (!reply.ok || !following)
            return
        next = reply.data.next
        skipped += reply.data.skipped ?? 0
        if (reply.data.items.length > 0) {
            latest = reply.data.items.reverse().concat(latest).slice(0, mostRows)
            waiting = true
            showLatest()
        }
    }

    function showLatest() {
        if (waiting && (!rows.held || rows.count === 0)) {
            waiting = false
            rows.items = latest
        }
    }

    name: "tail"
    showsPartition: partition === ""
    emptyIcon: error ? "warning" : "messages"
    emptyTitle: error ? qsTr("This could not be loaded") : qsTr("Waiting for the next push")
    emptyText: error || qsTr("Watching takes no lease and moves no cursor.")
    onQueueChanged: begin()
    onPartitionChanged: begin()

    data: Timer {
        id: clock
        interval: 1000
        repeat: true
        triggeredOnStart: true
        onTriggered: root.ask()
    }

    list: PagedList {
        id: rows
        keys: ["offset", "partition"]
        onHeldChanged: root.showLatest()
    }
}
