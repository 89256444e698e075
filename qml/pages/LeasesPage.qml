import QtQuick
import "../controls"

Page {
    id: root

    title: qsTr("Leases")
    subtitle: qsTr("that workers hold now")
    feed: table.list

    Filters {
        NameFilter { value: root.params.queue ?? "" }
        NameFilter {
            kind: "group"
            queue: root.params.queue ?? ""
            value: root.params.group ?? ""
        }
        TextFilter {
            placeholderText: qsTr("Partition: any")
            parameter: "partition"
            value: root.params.partition ?? ""
        }
        Spacer {}
    }
    LeaseTable {
        id: table
        filter: ({ queue: root.params.queue, group: root.params.group, partition: root.params.partition })
    }
}
