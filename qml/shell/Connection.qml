import QtQuick
import QtQuick.Layouts
import Laneway
import "../controls"
import "../theme"

// Stands in for a page while there is no cell to show: why, and the way forward.
Placeholder {
    id: root

    readonly property bool awaitsLocal: Cells.current === "local" && Session.state === Session.Idle
    readonly property bool awaitsKeychain: Cells.current !== "" && !awaitsLocal && Session.state === Session.Idle
    readonly property bool stopped: awaitsLocal && LocalBroker.state === LocalBroker.Stopped

    objectName: "connection"
    loading: Session.state === Session.Connecting
    iconName: Session.problem?.kind === "signIn" ? "account" : Session.problem ? "warning" : awaitsLocal ? "local" : "cells"
    title: Session.problem?.title
           ?? (stopped ? qsTr("The local broker is stopped") : awaitsLocal ? LocalBroker.progress
               : awaitsKeychain ? qsTr("Waiting for the keychain") : qsTr("No cell is open"))
    text: Session.problem ? Session.problem.detail + " " + Session.problem.advice
        : awaitsKeychain ? qsTr("It holds this cell's token, and may be asking you to unlock it.") : ""

    ProgressBar {
        Layout.fillWidth: false
        Layout.alignment: Qt.AlignHCenter
        implicitWidth: 160
        visible: root.awaitsLocal && LocalBroker.busy
    }
    ColumnLayout {
        visible: root.awaitsLocal

        LocalProblem {}
    }
    RowLayout {
        Layout.alignment: Qt.AlignHCenter
        visible: !(root.awaitsLocal && LocalBroker.busy)
        spacing: 8

        ClusterPicker {
            id: clusters
            visible: Session.problem?.kind === "cluster" && Account.clusters.length > 0
        }
        Remedy { kind: clusters.visible ? "normal" : "primary" }
        Button {
            visible: !!Session.problem && Session.problem.kind !== "signIn"
            text: qsTr("Try again")
            onClicked: Session.poll()
        }
        Button {
            visible: root.stopped
            kind: "primary"
            iconName: "play"
            text: qsTr("Start it")
            onClicked: LocalBroker.start()
        }
        Button {
            text: root.awaitsLocal ? qsTr("Its settings and log") : qsTr("Open Cells")
            onClicked: Navigator.go(root.awaitsLocal ? "/local" : "/cells")
        }
    }
}
