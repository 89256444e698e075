import QtQuick
import QtQuick.Layouts
import Laneway
import "../controls"
import "../theme"

Page {
    id: root

    readonly property bool showsAudit: params.tab === "audit"
    readonly property string operationId: params.operation ?? ""
    readonly property var operation: resource.data
    // The open record of the audit log, if it belongs to no operation.
    readonly property var record: showsAudit && !operationId ? auditTable.selected : null

    title: qsTr("Activity")
    feed: showsAudit ? audit : operations

    panel: Panel {
        objectName: "activityDetail"
        open: root.operationId !== "" || !!root.record
        title: root.record ? Format.words(root.record.action) : root.operation?.title ?? qsTr("Operation")
        onClosed: {
            auditTable.clearSelection()
            Navigator.amend({ operation: "" })
        }

        Placeholder {
            Layout.fillWidth: true
            visible: !root.operation && !root.record
            feed: resource
            iconName: ""
        }
        OperationProgress {
            id: course
            visible: !!root.operation
            operation: root.operation
        }
        ColumnLayout {
            id: detail

            readonly property var entry: root.record ?? root.operation

            visible: !!entry
            spacing: 6

            Paragraph {
                Layout.bottomMargin: 4
                text: detail.entry?.summary ?? ""
            }
            Effects { effects: root.operation?.effects ?? [] }
            Paragraph {
                visible: course.running
                text: qsTr("It runs in the cell, and goes on if you close the console.")
                tone: "muted"
            }
            Divider {
                Layout.topMargin: 4
                Layout.bottomMargin: 4
            }
            Fact {
                label: qsTr("By")
                value: detail.entry?.actor ?? Format.unknown
            }
            Fact {
                label: root.record ? qsTr("Time") : qsTr("Started")
                value: Format.time(root.record?.at ?? root.operation?.createdAt)
            }
            Fact {
                visible: !!root.operation?.finishedAt
                label: qsTr("Finished")
                value: Format.time(root.operation?.finishedAt)
            }
            Label {
                visible: !!detail.entry?.reason
                text: qsTr("Reason")
                tone: "muted"
            }
            Paragraph { text: detail.entry?.reason ?? "" }
            Buttons {
                Layout.topMargin: 8

                Button {
                    visible: !!root.operation?.place
                    text: qsTr("Show")
                    onClicked: Navigator.go(root.operation.place)
                }
                Button {
                    visible: !!root.operation?.undoneBy
                    text: qsTr("See the undo")
                    onClicked: Navigator.amend({ operation: root.operation.undoneBy })
                }
                Button {
                    visible: course.running && !!root.operation.cancellable
                    kind: "quiet"
                    text: qsTr("Copy the cancel as curl")
                    onClicked: Native.copy(Session.curl("operations/" + root.operationId + "/cancel", "{}"))
                }
            }
        }
    }

    Resource {
        id: resource
        path: root.operationId ? "operations/" + encodeURIComponent(root.operationId) : ""
        interval: 1000
    }

    RunningOperations { held: pointer.hovered && (root.showsAudit ? audit : operations).count > 0 }

    Tabs {
        tabs: [{ value: "operations", label: qsTr("Operations") }, { value: "audit", label: qsTr("Audit log") }]
        value: root.showsAudit ? "audit" : "operations"
        onChosen: tab => Navigator.amend({ tab })
    }

    Filters {
        visible: root.showsAudit

        NameFilter { value: root.params.queue ?? "" }
        TextFilter {
            parameter: "actor"
            placeholderText: qsTr("By: anyone")
            value: root.params.actor ?? ""
        }
        TextFilter {
            placeholderText: qsTr("Search the audit log")
            value: root.params.q ?? ""
        }
    }

    ColumnLayout {
        HoverHandler { id: pointer }

        DataTable {
            visible: !root.showsAudit
            name: "operations"
            selectedKey: root.operationId
            emptyIcon: "activity"
            emptyTitle: qsTr("No operations yet")
            emptyText: qsTr("Every change made from a console leaves its receipt here.")
            onActivated: row => Navigator.amend({ operation: row.id })

            list: PagedList {
                id: operations
                path: root.showsAudit ? "" : "operations"
                keys: ["id"]
            }

            TableColumn {
                title: qsTr("Operation")
                width: 180
                stretch: 4
                text: row => row.title
            }
            TableColumn {
                title: qsTr("State")
                width: 90

                cell: TableCell {
                    id: cell

                    Status {
                        anchors.fill: parent
                        of: cell.row.undoneBy ? { label: qsTr("Undone"), tone: "muted" } : course.looks[cell.row.state] ?? null
                    }
                }
            }
            TableColumn {
                title: qsTr("Progress")
                width: 130
                optional: 3
                numeric: true
                text: row => row.total === 1 ? "" : qsTr("%1 of %2").arg(Format.number(row.done)).arg(Format.number(row.total))
            }
            TableColumn {
                title: qsTr("Started")
                width: 136
                optional: 1
                text: row => Format.time(row.createdAt)
            }
            TableColumn {
                title: qsTr("By")
                width: 90
                stretch: 1
                optional: 2
                text: row => row.actor
            }
            TableColumn {
                title: qsTr("Reason")
                width: 120
                stretch: 2
                optional: 4
                text: row => row.reason
                tone: () => "muted"
            }
        }

        DataTable {
            id: auditTable
            visible: root.showsAudit
            name: "audit"
            selectable: true
            emptyIcon: "activity"
            emptyTitle: root.params.queue || root.params.actor || root.params.q ? qsTr("No record matches") : qsTr("Nothing has been changed yet")
            onActivated: row => Navigator.amend({ operation: row.operationId ?? "" })

            list: PagedList {
                id: audit
                path: root.showsAudit ? "audit" : ""
                keys: ["id"]
                query: ({ queue: root.params.queue, actor: root.params.actor, q: root.params.q })
            }

            TableColumn {
                title: qsTr("Time")
                width: 136
                optional: 1
                text: row => Format.time(row.at)
            }
            TableColumn {
                title: qsTr("What")
                width: 200
                stretch: 6
                text: row => row.summary
            }
            TableColumn {
                title: qsTr("By")
                width: 90
                stretch: 1
                text: row => row.actor
            }
            TableColumn {
                title: qsTr("Reason")
                width: 120
                stretch: 2
                optional: 2
                text: row => row.reason
                tone: () => "muted"
            }
        }
    }
}
