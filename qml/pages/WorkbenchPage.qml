import QtQuick
import QtQuick.Layouts
import Laneway
import "../controls"
import "../theme"
import "workbench"

Page {
    id: root

    readonly property var deliveries: Workbench.deliveries
    // The fields' first values. They are kept from visit to visit.
    readonly property var draft: ({ queue: "hello", payload: '{"text": "Hello"}', batch: "1", subscriptionMode: "new" })
    readonly property bool wide: width > 700

    function keep(changes: var) {
        Workbench.draft = Object.assign({}, Workbench.draft, changes)
    }

    title: qsTr("Workbench")
    fills: false
    verdict: Workbench.whyNot ? { label: Workbench.whyNot, tone: "warning" }
           : Cells.production ? { label: qsTr("This is production"), detail: qsTr("Every button here acts on %1 at once, and a pop takes messages from the group's real workers.").arg(Session.cellName), tone: "critical" }
           : { label: qsTr("Be a client by hand. Every button here acts at once, as an SDK's call would."), tone: "muted" }
    Component.onCompleted: {
        const given = Object.entries(params).filter(entry => Array.of("queue", "group").includes(entry[0]))
        const first = Object.assign({}, draft, Workbench.draft)
        given.forEach(entry => first[entry[0]] = entry[1])
        Workbench.draft = first
        queue.text = first.queue
        composer.load(first)
        consumer.load(first)
    }

    Labelled {
        Layout.maximumWidth: 420
        label: qsTr("Queue")

        NameField {
            id: queue
            Layout.fillWidth: true
            objectName: "queue"
            label: qsTr("Queue")
            onTextEdited: root.keep({ queue: text })
        }
    }
    GridLayout {
        Layout.fillHeight: false
        columns: root.wide ? 2 : 1
        columnSpacing: Theme.gap
        rowSpacing: Theme.gap

        Composer {
            id: composer
            visible: Account.role !== "consumer"
            Layout.preferredWidth: 100
            Layout.alignment: Qt.AlignTop
            queue: queue.text
            onEdited: changes => root.keep(changes)
        }
        ColumnLayout {
            Layout.preferredWidth: 100
            Layout.fillHeight: false
            Layout.alignment: Qt.AlignTop
            spacing: Theme.gap

            Consumer {
                id: consumer
                visible: Account.role !== "producer"
                queue: queue.text
                onEdited: changes => root.keep(changes)
            }
            RowLayout {
                visible: root.deliveries.length > 0

                Heading { text: qsTr("Popped") }
                Button {
                    kind: "quiet"
                    text: qsTr("Clear those finished")
                    onClicked: Workbench.clear()
                }
            }
            Repeater {
                model: root.deliveries.length

                Delivery {
                    required property int index

                    objectName: "delivery:" + index
                    message: root.deliveries[index] ?? {}
                }
            }
        }
    }
}
