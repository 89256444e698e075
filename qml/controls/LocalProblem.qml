import QtQuick
import Laneway

// Why the local broker did not start, and the ways forward.
Notice {
    id: root

    readonly property var options: LocalBroker.options
    readonly property bool taken: LocalBroker.state === LocalBroker.PortTaken

    visible: taken || LocalBroker.state === LocalBroker.Failed
    objectName: "localProblem"
    tone: taken ? "warning" : "critical"
    title: taken ? qsTr("Port %1 is taken").arg(String(options.port)) : qsTr("The local broker could not start")
    text: taken ? qsTr("Another program listens there. If it is a broker, the console can open it instead.") : LocalBroker.error

    Button {
        visible: root.taken
        text: qsTr("Connect to it")
        onClicked: {
            Navigator.go("/overview")
            Cells.visit([LocalBroker.url], "")
        }
    }
    Button {
        visible: root.taken
        kind: "primary"
        text: qsTr("Use another port")
        onClicked: LocalBroker.startOnFreePort()
    }
    Button {
        visible: !root.taken
        text: qsTr("Try again")
        onClicked: LocalBroker.start()
    }
}
