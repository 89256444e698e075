import QtQuick
import Laneway
import "../controls"
import "../theme"

// The console beyond its window: it asks before closing on clients, serves from the tray, and notifies.
Item {
    id: root

    required property Window window
    property int clients: 0
    property bool hasTray: false
    property bool quits: false

    // Whether the window may close now. If not, the user is asked.
    function mayClose(): bool {
        clients = quits ? 0 : LocalBroker.clients()
        if (clients > 0) {
            hasTray = Tray.isAvailable()
            question.open()
        }
        return clients === 0
    }

    function comeBack() {
        Tray.hide()
        if (!window.visible || window.visibility === Window.Minimized)
            window.showNormal()
        window.raise()
        window.requestActivate()
    }

    Connections {
        target: Tray

        function onOpenWanted() {
            root.comeBack()
        }
        function onQuitWanted() {
            Qt.exit(0)
        }
        function onNotificationOpened(context: string) {
            const target = JSON.parse(context)
            Cells.open(target.id)
            Navigator.go(target.place)
            root.comeBack()
        }
    }
    Connections {
        target: Cells

        function onFound(id: string, cellName: string, findings: var) {
            const worst = findings[0]
            const more = findings.length > 1 ? "\n" + Format.count(findings.length - 1, qsTr("And %1 more finding."), qsTr("And %1 more findings.")) : ""
            Tray.notify(cellName + ": " + worst.title, (worst.cause ?? "") + more,
                        JSON.stringify({ id, place: more ? "/overview" : worst.place ?? "/overview" }))
        }
    }

    Dialog {
        id: question
        width: 480
        objectName: "closeQuestion"
        onOpened: keepServing.forceActiveFocus(Qt.TabFocusReason)
        title: Format.count(root.clients, qsTr("%1 client is connected to the local broker"), qsTr("%1 clients are connected to the local broker"))

        Paragraph {
            text: qsTr("Quitting stops the broker, and keeps its data.") + " "
                  + (root.hasTray ? qsTr("It can keep serving from the tray instead.") : qsTr("This desktop has no tray, but it can keep serving with the window minimised."))
        }

        buttons: [
            Button {
                text: qsTr("Cancel")
                onClicked: question.close()
            },
            Button {
                text: qsTr("Stop and quit")
                onClicked: {
                    root.quits = true
                    root.window.close()
                }
            },
            Button {
                id: keepServing
                kind: "primary"
                text: qsTr("Keep serving")
                onClicked: {
                    question.close()
                    if (root.hasTray) {
                        Tray.show(qsTr("Laneway is serving %1").arg(LocalBroker.url))
                        root.window.hide()
                    } else {
                        root.window.showMinimized()
                    }
                }
            }
        ]
    }
}
