import QtQuick
import QtQuick.Layouts
import Laneway
import "../theme"

// A bar for each operation that runs, with the way to cancel it.
ColumnLayout {
    id: root

    // The actions to show; empty for all.
    property var actions: []
    // While it is held no bar comes or goes, so that what is below stays put.
    property bool held: false
    property int mostBars: 3
    property var shown: []
    property bool answered: false

    function update() {
        const running = (resource.data?.items ?? []).filter(each => actions.length === 0 || actions.includes(each.action))
        shown = !held || !answered ? running.slice(0, mostBars)
              : shown.map(old => running.find(each => each.id === old.id) ?? Object.assign({}, old, { ended: true }))
        answered = !!resource.data
    }

    Layout.fillHeight: false
    visible: shown.length > 0
    objectName: "running"
    spacing: 8
    onHeldChanged: update()

    Resource {
        id: resource
        path: "operations"
        query: ({ state: "running" })
        interval: 1000
        onDataChanged: root.update()
    }

    Repeater {
        model: root.shown.length

        Card {
            id: bar

            required property int index
            readonly property var operation: root.shown[index] ?? {}

            padding: 12
            spacing: 6

            RowLayout {
                spacing: 8

                Link {
                    Layout.maximumWidth: bar.width * 0.55
                    text: Format.oneLine(bar.operation.title)
                    tone: ""
                    strong: true
                    place: Navigator.placeOf("/activity", { operation: bar.operation.id })
                }
                Label {
                    Layout.fillWidth: true
                    Layout.preferredWidth: 0
                    text: Format.oneLine(bar.operation.summary)
                    tone: "muted"
                }
                Label {
                    text: bar.operation.ended ? qsTr("Ended")
                        : qsTr("%1 of %2").arg(Format.number(bar.operation.done)).arg(Format.number(bar.operation.total))
                }
                Button {
                    text: qsTr("Cancel")
                    whyNot: Session.whyNot
                    enabled: !!bar.operation.cancellable && !bar.operation.ended && !whyNot
                    onClicked: Session.call(root, "POST", "operations/" + bar.operation.id + "/cancel", {}, {},
                                            reply => Navigator.announce(reply.error || qsTr("Cancelled")))
                }
            }
            ProgressBar {
                tone: bar.operation.ended ? "muted" : "info"
                value: bar.operation.total ? bar.operation.done / bar.operation.total : -1
            }
        }
    }
}
