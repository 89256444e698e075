import QtQuick
import QtQuick.Layouts
import Laneway
import "../controls"
import "../theme"
import "local"

Page {
    id: root

    readonly property bool running: LocalBroker.state === LocalBroker.Running
    readonly property bool isOpen: Cells.current === "local"
    readonly property var options: LocalBroker.options
    property int clients: 0
    property string demoError

    function start() {
        LocalBroker.start()
        Cells.open("local")
    }

    title: qsTr("Local broker")
    needsCell: false
    verdict: running ? { label: qsTr("Running"), tone: "ok",
                         detail: (clients ? Format.count(clients, qsTr("%1 client is connected."), qsTr("%1 clients are connected.")) : qsTr("No client is connected."))
                                 + " " + qsTr("Its data is in %1.").arg(options.home) }
           : LocalBroker.busy ? { label: LocalBroker.state === LocalBroker.Starting ? qsTr("Starting") : qsTr("Stopping"), tone: "info", detail: qsTr("Its data is in %1.").arg(options.home) }
           : { label: qsTr("Stopped"), tone: "muted", detail: qsTr("Its data stays in %1.").arg(options.home) }

    actions: [
        Button {
            text: qsTr("Settings…")
            onClicked: Navigator.amend({ settings: "true" })
        },
        Button {
            text: qsTr("Reset data…")
            whyNot: !root.options.ownsDatabase ? qsTr("Laneway never deletes a database of yours.") : LocalBroker.busy ? LocalBroker.progress : ""
            onClicked: resetDialog.open()
        },
        Button {
            visible: root.running || LocalBroker.busy
            iconName: "pause"
            text: qsTr("Stop")
            whyNot: LocalBroker.state === LocalBroker.Stopping ? LocalBroker.progress : ""
            onClicked: LocalBroker.stop()
        },
        Button {
            visible: !root.running && !LocalBroker.busy
            kind: "primary"
            iconName: "play"
            text: qsTr("Start")
            onClicked: root.start()
        }
    ]

    panel: LocalSettings {
        open: root.params.settings === "true"
        onClosed: Navigator.amend({ settings: "" })
    }

    Timer {
        interval: 1000
        running: root.running
        repeat: true
        triggeredOnStart: true
        onTriggered: root.clients = LocalBroker.clients()
    }

    Dialog {
        id: resetDialog
        title: qsTr("Delete all the local broker's data?")
        onAboutToShow: typedName.clear()
        onOpened: typedName.forceActiveFocus()

        Paragraph { text: qsTr("Every queue, message, dead letter, timer and key in %1 is deleted, and the broker starts empty. This cannot be undone.").arg(root.options.home) }
        Labelled {
            label: qsTr("Type local to confirm")

            TextField {
                id: typedName
                Layout.fillWidth: true
                objectName: "confirmName"
                label: qsTr("Type local to confirm")
            }
        }

        buttons: [
            Button {
                text: qsTr("Cancel")
                onClicked: resetDialog.close()
            },
            Button {
                kind: "danger"
                text: qsTr("Delete the data")
                enabled: typedName.text.trim().toLowerCase() === "local"
                onClicked: {
                    resetDialog.close()
                    LocalBroker.reset()
                }
            }
        ]
    }

    LocalProblem {}
    Notice {
        visible: text !== ""
        text: LocalBroker.keychainProblem
    }
    Card {
        visible: LocalBroker.busy
        objectName: "progress"

        Paragraph { text: LocalBroker.progress }
        ProgressBar {}
    }
    Card {
        visible: root.running
        title: qsTr("Point your client here")

        Paragraph {
            text: qsTr("Give this address to your SDK.")
            tone: "muted"
        }
        CodeBlock {
            objectName: "address"
            text: LocalBroker.url
        }
        Paragraph {
            visible: root.options.containers
            text: qsTr("From a container. With Docker on Linux, run it with --add-host=host.docker.internal:host-gateway.")
            tone: "muted"
        }
        CodeBlock {
            visible: root.options.containers
            text: LocalBroker.url.replace("127.0.0.1", "host.docker.internal")
        }
        Paragraph {
            Layout.topMargin: 4
            text: qsTr("Or push a first message from a terminal.")
            tone: "muted"
        }
        CodeBlock {
            objectName: "curl"
            text: "curl -s " + LocalBroker.url + "/api/v1/push -d '{\"items\":[{\"queue\":\"hello\",\"payload\":{\"text\":\"Hello\"}}]}'"
        }
        Buttons {
            Layout.topMargin: 4

            Button {
                readonly property bool on: Session.me?.demo === "running"

                visible: root.isOpen && (on || Session.me?.demo === "off")
                kind: on ? "normal" : "primary"
                iconName: on ? "pause" : "play"
                text: on ? qsTr("Stop demo traffic") : qsTr("Start demo traffic")
                tip: qsTr("A small shop with a few faults to find, in queues named demo.*")
                whyNot: Session.whyNot
                onClicked: Session.call(root, "POST", "demo", {}, { on: !on }, reply => root.demoError = reply.error)
            }
            Button {
                visible: !root.isOpen
                kind: "primary"
                text: qsTr("Switch to this broker")
                onClicked: Cells.open("local")
            }
            Button {
                visible: root.isOpen
                iconName: "overview"
                text: qsTr("See the overview")
                onClicked: Navigator.go("/overview")
            }
            Button {
                visible: root.isOpen
                iconName: "workbench"
                text: qsTr("Push and pop by hand")
                onClicked: Navigator.go("/workbench")
            }
            Button {
                iconName: "link"
                text: qsTr("Open the web console")
                onClicked: Qt.openUrlExternally(LocalBroker.url)
            }
        }
        Paragraph {
            text: root.demoError
            tone: "critical"
        }
    }
    LocalLog { Layout.fillHeight: true }
}
