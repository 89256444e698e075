import QtQuick
import QtQuick.Layouts
import Laneway
import "../controls"

Page {
    id: root

    readonly property string text: params.q?.trim() ?? ""

    title: qsTr("Search")
    feed: results
    Component.onCompleted: if (!text) field.forceActiveFocus()

    SearchField {
        id: field
        Layout.fillWidth: true
        placeholderText: qsTr("A partition, queue, group, transaction id or message id")
        value: root.params.q ?? ""
        onCommitted: q => Navigator.amend({ q })
    }
    DataTable {
        name: "results"
        emptyIcon: "search"
        emptyTitle: root.text ? qsTr("Nothing has that name or id") : qsTr("Type a name or an id")
        emptyText: qsTr("To look inside payloads, choose a queue under Messages.")
        onActivated: row => Navigator.go(row.place)

        list: PagedList {
            id: results
            path: root.text ? "search" : ""
            keys: ["kind", "place"]
            query: ({ q: root.text })
            interval: 0
            pageSize: 0
        }

        TableColumn {
            title: qsTr("Results")
            stretch: 1

            cell: TableCell {
                id: cell

                SearchResult {
                    anchors.fill: parent
                    result: cell.row
                }
            }
        }
    }
}
