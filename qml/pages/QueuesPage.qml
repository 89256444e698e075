import QtQuick
import QtQuick.Layouts
import Laneway
import "../controls"
import "../theme"

Page {
    id: root

    readonly property bool filtered: !!(params.q || params.namespace || params.task)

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

    RowLayout {
        Layout.fillHeight: false
        spacing: 8

        SearchField {
            Layout.fillWidth: true
            placeholderText: qsTr("Filter by name")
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
        sortsPlace: true
        emptyIcon: "queues"
        emptyTitle: root.filtered ? qsTr("No queue matches") : qsTr("No queues yet")
        emptyText: root.filtered ? "" : qsTr("The first push creates its queue.")
        emptyContent: FirstSteps { visible: !root.filtered }
        onActivated: row => Navigator.open("/queue", { queue: row.queue })

        list: PagedList {
            id: queues
            path: "queues"
            keys: ["queue"]
            query: ({ q: root.params.q, namespace: root.params.namespace, task: root.params.task })
            sort: root.params.sort ?? "name"
            order: root.params.order ?? ""
        }

        TableColumn {
            title: qsTr("Queue")
            width: 130
            stretch: 0.7
            sort: "name"
            text: row => row.queue
        }
        TableColumn {
            title: qsTr("Namespace · task")
            width: 140
            stretch: 0.3
            optional: 3

            cell: TableCell {
                id: scope

                Row {
                    anchors.verticalCenter: parent.verticalCenter
                    spacing: 4

                    Link {
                        id: namespaceLink
                        width: Math.min(implicitWidth, scope.row.task ? scope.width * 0.65 : scope.width)
                        text: scope.row.namespace ?? ""
                        tone: "muted"
                        focusPolicy: Qt.NoFocus
                        onClicked: Navigator.amend({ namespace: text })
                    }
                    Link {
                        width: Math.min(implicitWidth, scope.width - namespaceLink.width - 4)
                        text: scope.row.task ? "· " + scope.row.task : ""
                        tone: "muted"
                        focusPolicy: Qt.NoFocus
                        onClicked: Navigator.amend({ namespace: scope.row.namespace, task: scope.row.task })
                    }
                }
            }
        }
        TableColumn {
            title: qsTr("Partitions")
            width: 72
            optional: 4
            numeric: true
            sort: "partitions"
            text: row => Format.number(row.partitions)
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
            width: 60
            optional: 2
            numeric: true
            sort: "bytes"
            text: row => Format.bytes(row.bytes)
        }
        TableColumn {
            title: qsTr("In")
            width: 60
            optional: 1
            numeric: true
            sort: "pushed"
            text: row => Format.rate(row.rates?.pushed)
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
        }
    }
}
