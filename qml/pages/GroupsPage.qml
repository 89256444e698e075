import QtQuick
import QtQuick.Layouts
import Laneway
import "../controls"
import "../theme"

Page {
    id: root

    title: qsTr("Groups")
    subtitle: Format.isKnown(table.list.reply?.total) ? Format.number(table.list.reply.total) : ""
    feed: table.list

    RowLayout {
        Layout.fillHeight: false
        spacing: 8

        NameFilter { value: root.params.queue ?? "" }
        SearchField {
            Layout.fillWidth: true
            placeholderText: qsTr("Search groups")
            value: root.params.q ?? ""
            onCommitted: q => Navigator.amend({ q })
        }
    }
    GroupTable {
        id: table
        queue: root.params.queue ?? ""
        params: root.params
    }
}
