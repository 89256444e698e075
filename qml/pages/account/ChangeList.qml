import QtQuick
import Laneway
import "../../controls"
import "../../theme"

// Who changed the cluster's keys, members, plan and status, newest first.
DataTable {
    id: root

    name: "changes"
    clickable: false
    emptyIcon: "activity"
    emptyTitle: qsTr("Nothing has been changed")

    list: PagedList {
        path: root.visible ? "/api/console/audit" : ""
        keys: ["at", "summary"]
        pageSize: 0
        interval: 10000
    }

    TableColumn {
        title: qsTr("When")
        width: 140
        text: row => Format.time(row.at)
        tone: () => "muted"
    }
    TableColumn {
        title: qsTr("Who")
        width: 160
        stretch: 1
        text: row => row.actor
    }
    TableColumn {
        title: qsTr("What")
        width: 240
        stretch: 4
        text: row => row.summary
    }
}
