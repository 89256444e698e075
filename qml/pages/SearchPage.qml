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
        emptyText: qsTr("An id must be typed in full. Payloads are searched one queue at a time.")
        emptyContent: Button {
            Layout.alignment: Qt.AlignHCenter
            visible: root.text !== ""
            text: qsTr("Search payloads for it")
            onClicked: Navigator.open("/messages", { q: root.text })
        }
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
