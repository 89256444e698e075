import QtQuick
import "../../controls"
import "../../theme"

// How safely the database writes, and its largest tables.
Card {
    id: root

    property var database: null
    readonly property var tables: database?.tables.slice(0, 8) ?? []

    title: qsTr("Database")

    Fact {
        label: "fsync"
        value: !Format.isKnown(root.database?.fsync) ? Format.unknown
             : root.database.fsync ? qsTr("On") : qsTr("Off: a power cut can lose data")
        tone: root.database?.fsync === false ? "critical" : ""
    }
    Fact {
        label: qsTr("Synchronous commit")
        value: Format.words(root.database?.synchronousCommit ?? Format.unknown)
    }
    Divider { visible: root.tables.length > 0 }
    Label {
        visible: root.tables.length > 0
        text: qsTr("Largest tables")
        strong: true
    }
    Repeater {
        model: root.tables.length

        Fact {
            required property int index
            readonly property var table: root.tables[index] ?? {}

            label: table.name ?? ""
            value: (table.deadRows > 0 ? Format.count(table.deadRows, qsTr("%1 dead row"), qsTr("%1 dead rows")) + " · " : "")
                   + Format.bytes(table.bytes)
        }
    }
}
