import QtQuick
import QtQuick.Layouts
import Laneway
import "../controls"
import "../theme"

Page {
    id: root

    readonly property bool filtered: !!(params.q || params.namespace || params.task)
    readonly property bool grouped: queues.sort === "namespace"

    // Whether the row above has already named this row's namespace.
    function continues(row: var): bool {
        return grouped && !!queues.reply && queues.rowAt(queues.indexOf(row.queue) - 1)?.namespace === row.namespace
    }

    title: qsTr("Queues")
    subtitle: Format.isKnown(queues.reply?.total) ? Format.number(queues.reply.total) : ""
    feed: queues
    actions: [
        ActionButton {
            text: qsTr("Push…")
            request: ({ action: "push" })
        },
        ActionButton {
            kind: "primary"
            text: qsTr("Create a queue…")
            request: ({ action: "createQueue" })
        }
    ]

    PagedList {
        id: queues
        path: "queues"
        keys: ["queue"]
        restless: true
        query: ({ q: root.params.q, namespace: root.params.namespace, task: root.params.task })
        sort: root.params.sort ?? "namespace"
        order: root.params.order ?? ""
    }

    Filters {
        SearchField {
            Layout.fillWidth: true
            placeholderText: qsTr("Search queues")
            value: root.params.q ?? ""
            onCommitted: q => Navigator.amend({ q })
        }
        FilterChip {
            label: qsTr("Namespace")
            parameter: "namespace"
            value: root.params.namespace ?? ""
        }
        FilterChip {
            label: qsTr("Task")
            parameter: "task"
            value: root.params.task ?? ""
        }
    }

    DataTable {
        name: "queues"
        list: queues
        sortsPlace: true
        emptyIcon: "queues"
        emptyTitle: root.filtered ? qsTr("No queue matches") : qsTr("No queues yet")
        emptyText: root.filtered ? "" : qsTr("The first push creates its queue.")
        emptyContent: FirstSteps { visible: !root.filtered }
        onActivated: row => Navigator.open("/queue", { queue: row.queue })

        TableColumn {
            title: qsTr("Namespace")
            width: 88
            stretch: 0.4
            optional: root.grouped ? 1 : 7
            sort: "namespace"

            cell: TableCell {
                id: namespaceCell

                Link {
                    anchors.verticalCenter: parent.verticalCenter
                    width: Math.min(implicitWidth, parent.width)
                    visible: !root.continues(namespaceCell.row)
                    text: namespaceCell.row.namespace ?? ""
                    tone: root.grouped ? "" : "muted"
                    strong: root.grouped
                    focusPolicy: Qt.NoFocus
                    onClicked: Navigator.amend({ namespace: text })
                }
            }
        }
        TableColumn {
            title: qsTr("Task")
            width: 60
            stretch: 0.3
            optional: root.grouped ? 2 : 8

            cell: TableCell {
                id: taskCell

                Link {
                    anchors.verticalCenter: parent.verticalCenter
                    width: Math.min(implicitWidth, parent.width)
                    text: taskCell.row.task ?? ""
                    tone: "muted"
                    focusPolicy: Qt.NoFocus
                    onClicked: Navigator.amend({ task: text })
                }
            }
        }
        TableColumn {
            title: qsTr("Queue")
            width: 110
            stretch: 1
            sort: "name"
            text: row => row.queue
        }
        TableColumn {
            title: qsTr("Partitions")
            width: 72
            optional: 5
            numeric: true
            sort: "partitions"
            text: row => Format.number(row.partitions)
        }
        TableColumn {
            title: qsTr("Groups")
            width: 48
            optional: 6
            numeric: true
            text: row => Format.number(row.groups)
        }
        TableColumn {
            title: qsTr("Messages")
            width: 72
            numeric: true
            sort: "messages"
            text: row => Format.number(row.messages)
        }
        TableColumn {
            title: qsTr("Size")
            width: 60
            optional: 4
            numeric: true
            sort: "bytes"
            text: row => Format.bytes(row.bytes)
        }
        TableColumn {
            title: qsTr("In")
            width: 60
            optional: 3
            numeric: true
            sort: "pushed"
            text: row => Format.rate(row.rates?.pushed)
        }
        TableColumn {
            title: qsTr("Lag")
            width: 62
            numeric: true
            sort: "lag"
            text: row => Format.number(row.lag)
            tone: row => row.lag ? "" : "muted"
        }
        TableColumn {
            title: qsTr("Dead letters")
            width: 84
            optional: 1
            numeric: true
            sort: "deadLetters"
            text: row => Format.number(row.deadLetters)
            tone: row => row.deadLetters ? "critical" : "muted"
        }
        StatusColumn {
            title: qsTr("State")
            member: "verdict"
            width: 140
            stretch: 0.3
        }
    }
}
