import QtQuick
import QtQuick.Layouts
import Laneway
import "../controls"
import "../theme"
import "deadletters"

Page {
    id: root

    readonly property bool inBin: params.bin === "true"
    readonly property string cause: params.cause ?? ""
    readonly property string letterId: params.id ?? ""
    readonly property var scope: ({ queue: params.queue, group: params.group, partition: params.partition,
                                    q: params.q, from: params.from, to: params.to })
    readonly property var filter: Object.assign({ cause: params.cause }, scope)
    readonly property var shelf: ({ bin: inBin ? "true" : "" })
    readonly property bool narrowed: Object.values(filter).some(value => !!value)
    readonly property var unselected: ({ cause: "", id: "" })
    // How many the buttons would act on.
    readonly property real size: (cause ? letters.reply?.total ?? causeTable.selected?.count : causes.reply?.deadLetters) ?? 0
    // A text search reads every letter, so it is repeated less often.
    readonly property int pace: params.q ? 15000 : 2000
    // Whether the filters need two rows.
    readonly property bool crowded: width < 600 + (params.partition ? 340 : 0) + (params.from || params.to ? 200 : 0)
    readonly property bool reading: pointer.hovered && letters.count > 0

    title: !causes.reply ? (inBin ? qsTr("Bin") : qsTr("Dead letters"))
         : inBin ? Format.count(causes.reply.deadLetters, qsTr("%1 discarded letter"), qsTr("%1 discarded letters"))
         : Format.count(causes.reply.deadLetters, qsTr("%1 dead letter"), qsTr("%1 dead letters"))
    subtitle: causes.reply?.deadLetters > 0 && width >= 720
              ? Format.count(causes.reply.total ?? causes.count, qsTr("from %1 cause"), qsTr("from %1 causes")) : ""
    crumbs: inBin ? [{ label: qsTr("Dead letters"), place: Navigator.placeOf("/dead-letters", scope) }, { label: qsTr("Bin") }]
                  : [{ label: qsTr("Dead letters") }]
    feed: causes
    actions: [
        ExportButton {
            what: "deadLetters"
            filter: Object.assign({}, root.filter, root.shelf)
        },
        ActionButton {
            visible: !root.inBin
            objectName: "discardAll"
            text: qsTr("Discard…")
            enabled: root.size > 0 && !whyNot
            request: ({ action: "discard", filter: root.filter })
        },
        ActionButton {
            objectName: root.inBin ? "restoreAll" : "redriveAll"
            kind: "primary"
            text: root.size === 0 ? (root.inBin ? qsTr("Restore…") : qsTr("Redrive…"))
                : (root.inBin ? qsTr("Restore %1…") : qsTr("Redrive %1…")).arg(Format.number(root.size))
            enabled: root.size > 0 && !whyNot
            request: ({ action: root.inBin ? "restore" : "redrive", filter: root.filter })
        }
    ]

    panel: LetterPanel { letterId: root.letterId }

    // The user's own change shows at once, even in a list that is held.
    Connections {
        target: Actions

        function onApplied() {
            root.panel.closed()
            letters.reorder()
        }
    }

    GridLayout {
        Layout.fillHeight: false
        columns: root.crowded ? 1 : 2
        columnSpacing: 8
        rowSpacing: 8

        Filters {
            Layout.fillWidth: false

            Select {
                objectName: "shelf"
                choices: [{ value: false, label: qsTr("Open") }, { value: true, label: qsTr("Bin") }]
                value: root.inBin
                onChosen: bin => Navigator.amend(Object.assign({ bin: bin ? "true" : "" }, root.unselected))
            }
            NameFilter {
                Layout.preferredWidth: root.width < 720 && !root.crowded ? 150 : 190
                value: root.params.queue ?? ""
                resets: root.unselected
            }
            NameFilter {
                Layout.preferredWidth: 130
                Layout.maximumWidth: 150
                kind: "group"
                queue: root.params.queue ?? ""
                value: root.params.group ?? ""
                resets: root.unselected
            }
        }
        Filters {
            FilterChip {
                Layout.fillWidth: true
                Layout.maximumWidth: Math.min(240, implicitWidth)
                label: qsTr("Partition")
                parameter: "partition"
                value: root.params.partition ?? ""
            }
            TimeFilter {
                from: root.params.from ?? ""
                to: root.params.to ?? ""
            }
            TextFilter {
                Layout.preferredWidth: 90
                label: qsTr("Search errors and payloads")
                placeholderText: width < 220 ? qsTr("Search") : label
                value: root.params.q ?? ""
            }
        }
    }

    Notice {
        visible: text !== ""
        tone: "info"
        text: letters.reply?.notice ?? ""
    }

    CauseTable {
        id: causeTable
        visible: causes.count > 0
        steady: root.reading
        selectedKey: root.cause
        onActivated: row => Navigator.amend({ cause: row.cause === root.cause ? "" : row.cause, id: "" })

        list: PagedList {
            id: causes
            path: "causes"
            keys: ["cause"]
            query: Object.assign({}, root.scope, root.shelf)
            interval: root.pace
        }
    }

    RunningOperations {
        actions: ["redrive", "discard", "restore"]
        held: root.reading
        mostBars: 2
    }

    DataTable {
        name: "deadLetters"
        selectedKey: root.letterId
        sortsPlace: true
        emptyIcon: root.narrowed ? "search" : "ok"
        emptyTitle: root.narrowed ? qsTr("No dead letter matches") : root.inBin ? qsTr("The bin is empty") : qsTr("No dead letters")
        emptyText: root.narrowed || root.inBin ? "" : qsTr("A message comes here when a group has used up its retries.")
        onActivated: row => Navigator.amend({ id: row.id })

        emptyContent: Button {
            visible: root.narrowed
            text: qsTr("Clear the filters")
            onClicked: Navigator.open("/dead-letters", root.shelf)
        }

        data: HoverHandler { id: pointer }

        list: PagedList {
            id: letters
            path: "dead-letters"
            keys: ["id"]
            query: Object.assign({}, root.filter, root.shelf)
            sort: "failedAt"
            order: root.params.order ?? "desc"
            interval: root.pace
        }

        TableColumn {
            title: qsTr("Failed at")
            width: 136
            optional: 1
            sort: "failedAt"
            text: row => Format.time(row.failedAt)
        }
        TableColumn {
            title: qsTr("Partition")
            width: 110
            stretch: 1
            mono: true
            text: row => row.partition
        }
        TableColumn {
            title: qsTr("Tries")
            width: 40
            optional: 2
            numeric: true
            text: row => Format.number(row.deliveries)
        }
        TableColumn {
            title: qsTr("Error")
            enabled: root.cause === ""
            width: 170
            stretch: 2
            optional: 3
            text: row => row.error
        }
        PayloadColumn {}
    }
}
