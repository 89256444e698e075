import QtQuick
import QtQuick.Layouts
import Laneway
import "../controls"
import "../theme"

Page {
    id: root

    readonly property var summary: Session.summary
    readonly property bool empty: summary?.queues === 0

    title: qsTr("Overview")
    feed: findings.list
    verdict: !summary || empty ? null : ({
        tone: "muted",
        label: [Format.count(summary.queues, qsTr("%1 queue"), qsTr("%1 queues")),
                Format.count(summary.partitions, qsTr("%1 partition"), qsTr("%1 partitions")),
                Format.count(summary.messages, qsTr("%1 message"), qsTr("%1 messages")),
                Format.bytes(summary.bytes)].join(" · ")
    })

    panel: Panel {
        open: !!root.params.thresholds
        title: qsTr("When a finding is raised")
        onClosed: Navigator.amend({ thresholds: "" })

        Resource {
            id: thresholds
            path: root.params.thresholds ? "thresholds" : ""
            interval: 0
        }
        Repeater {
            model: thresholds.data?.items ?? []

            Setting {
                id: threshold

                required property var modelData

                Layout.bottomMargin: 4
                label: modelData.label
                help: modelData.help

                ActionButton {
                    objectName: "threshold:" + threshold.modelData.name
                    informs: true
                    text: Format.quantity(threshold.modelData.value, threshold.modelData.unit)
                    request: ({ action: "setThreshold", name: threshold.modelData.name, value: threshold.modelData.value })
                }
            }
        }
    }

    Findings {
        id: findings
        visible: !root.empty || list.count > 0
        snoozed: !!root.params.snoozed
        showsAll: !!root.params.all
    }
    RunningOperations {}
    Item {
        Layout.fillWidth: true
        Layout.fillHeight: true
        implicitHeight: welcome.height
        visible: root.empty

        Card {
            id: welcome
            anchors.centerIn: parent
            anchors.verticalCenterOffset: -Math.min(40, (parent.height - height) / 2)
            width: Math.min(640, parent.width)
            padding: 32
            spacing: Theme.gap

            Icon {
                Layout.alignment: Qt.AlignHCenter
                name: "logo"
                size: 44
            }
            Paragraph {
                horizontalAlignment: Text.AlignHCenter
                text: Account.isTenant ? qsTr("This cluster is ready, and empty") : qsTr("This cell is ready, and empty")
                strong: true
                font.pixelSize: Theme.textTitle
            }
            Paragraph {
                horizontalAlignment: Text.AlignHCenter
                text: Account.isTenant ? qsTr("Programs push to it with an API key, which an admin makes under Account.")
                                       : qsTr("Point an SDK at %1, or push a first message from a terminal.").arg(Session.url)
                tone: "muted"
            }
            FirstSteps { Layout.topMargin: Theme.gapSmall }
        }
    }
    Figures {
        visible: !root.empty

        Figure {
            label: qsTr("In")
            value: Format.rate(root.summary?.rates?.pushed)
            note: qsTr("%1 a second").arg(Format.bytes(root.summary?.rates?.bytesIn))
            place: "/queues?sort=pushed"
        }
        Figure {
            label: qsTr("Out")
            value: Format.rate(root.summary?.rates?.consumed)
            note: Format.count(root.summary?.leases, qsTr("%1 lease"), qsTr("%1 leases"))
            place: "/leases"
        }
        Figure {
            label: qsTr("Lag")
            value: Format.number(root.summary?.lag)
            note: root.summary?.lag === 0 ? qsTr("all caught up") : qsTr("oldest %1").arg(Format.duration(root.summary?.lagSeconds))
            place: "/groups"
        }
        DeadLetterFigure {
            of: root.summary
            place: "/dead-letters"
        }
    }
    Charts {
        Layout.fillHeight: true
        Layout.maximumHeight: 340
        visible: !root.empty
        range: root.params.range ?? "15m"
        shown: ["rates", "lag", "deadLetters"]
    }
    Item {
        Layout.fillHeight: true
        Layout.topMargin: -Theme.gap
        visible: !root.empty
    }
}
