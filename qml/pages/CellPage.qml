import QtQuick
import QtQuick.Layouts
import Laneway
import "../controls"
import "../theme"
import "cell"

Page {
    id: root

    readonly property var cell: resource.data
    readonly property var database: cell?.database ?? null
    readonly property var brokers: cell?.brokers ?? []
    readonly property var storage: cell?.storage ?? []
    readonly property var holders: database?.vacuumHolders ?? []
    readonly property var switches: cell?.switches ?? []
    readonly property int silent: brokers.filter(broker => !broker.alive).length
    readonly property var fastest: storage.reduce((top, each) => each.bytesPerDay > (top?.bytesPerDay ?? 0) ? each : top, null)

    title: qsTr("Cell")
    subtitle: cell ? qsTr("Laneway %1").arg(cell.version) : ""
    feed: resource
    needsFeed: true
    fills: false
    verdict: !database ? null
           : Account.isTenant && database.up ? { label: qsTr("The cell answers"), tone: "ok", detail: qsTr("This is your cluster's part of it. Its brokers and database are the operator's to see.") }
           : !database.up ? { label: qsTr("The database is away"), tone: "critical", detail: database.error }
           : { label: qsTr("The database answers"), tone: "ok",
               detail: holders.length > 0 ? qsTr("Vacuum is held back by %1.").arg(holders[0].name)
                                          : qsTr("Nothing holds back vacuum.") }

    Resource {
        id: resource
        path: "cell"
    }

    Figures {
        count: Account.isTenant ? 3 : 4

        Figure {
            visible: Account.isTenant
            label: qsTr("Stored")
            value: Format.bytes(Session.summary?.bytes)
            note: Format.count(Session.summary?.messages, qsTr("%1 message"), qsTr("%1 messages"))
        }
        Figure {
            visible: Account.isTenant
            label: qsTr("Queues")
            value: Format.number(Session.summary?.queues)
            note: Format.count(Session.summary?.partitions, qsTr("%1 partition"), qsTr("%1 partitions"))
            place: "/queues"
        }
        Figure {
            visible: !Account.isTenant
            label: qsTr("Brokers")
            value: Format.number(root.brokers.length - root.silent)
            note: root.silent > 0 ? qsTr("%1 silent").arg(Format.number(root.silent)) : qsTr("all answering")
            noteTone: root.silent > 0 ? "critical" : "muted"
        }
        Figure {
            visible: !Account.isTenant
            label: qsTr("Database size")
            value: Format.bytes(root.database?.sizeBytes)
            note: qsTr("PostgreSQL %1").arg(root.database?.version?.split(" ")[0] ?? Format.unknown)
        }
        Figure {
            visible: !Account.isTenant
            label: qsTr("Connections")
            value: Format.number(root.database?.connections)
            note: qsTr("of %1").arg(Format.number(root.database?.maxConnections))
        }
        Figure {
            label: qsTr("Fastest growth")
            value: Format.growth(root.fastest?.bytesPerDay)
            note: root.fastest?.queue ?? qsTr("no queue is known to grow")
            place: root.fastest ? Navigator.placeOf("/queue", { queue: root.fastest.queue }) : ""
        }
    }

    Heading {
        visible: root.holders.length > 0
        text: qsTr("Holding back vacuum")
    }
    HolderTable {
        visible: root.holders.length > 0
        holders: root.holders
    }

    Heading { text: qsTr("Storage by queue") }
    StorageTable { storage: root.storage }

    Charts {
        range: root.params.range ?? "15m"
        shown: ["bytes"]
    }

    Heading {
        visible: !Account.isTenant
        text: qsTr("Brokers")
    }
    BrokerTable {
        visible: !Account.isTenant
        brokers: root.brokers
    }

    GridLayout {
        Layout.fillHeight: false
        visible: !Account.isTenant
        columns: root.width > 760 ? 2 : 1
        columnSpacing: Theme.gap
        rowSpacing: Theme.gap

        DatabaseCard {
            Layout.alignment: Qt.AlignTop
            Layout.preferredWidth: 100
            database: root.database
        }
        Card {
            Layout.alignment: Qt.AlignTop
            Layout.preferredWidth: 120
            visible: root.switches.length > 0
            title: qsTr("Maintenance switches")
            spacing: Theme.gap

            Repeater {
                model: root.switches.length

                Setting {
                    id: setting

                    required property int index
                    readonly property var entry: root.switches[index] ?? {}

                    objectName: "switch:" + entry.name
                    label: entry.label ?? ""
                    help: entry.help ?? ""

                    Label {
                        text: Format.setting(setting.entry.on)
                        strong: true
                    }
                    ActionButton {
                        Layout.preferredWidth: 92
                        text: setting.entry.on ? qsTr("Turn off…") : qsTr("Turn on…")
                        request: ({ action: "setSwitch", name: setting.entry.name, on: !setting.entry.on })
                    }
                }
            }
        }
    }
}
