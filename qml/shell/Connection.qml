import QtQuick
import QtQuick.Layouts
import Laneway
import "../controls"

// Stands in for a page while there is no cell to show: why, and the way forward.
Placeholder {
    objectName: "connection"
    loading: Session.state === Session.Connecting
    iconName: Session.problem ? "warning" : "cells"
    title: Session.problem?.title ?? qsTr("No cell is open")
    text: Session.problem ? Session.problem.detail + " " + Session.problem.advice : ""

    RowLayout {
        Layout.alignment: Qt.AlignHCenter
        spacing: 8

        Button {
            visible: !!Session.problem
            text: qsTr("Try again")
            onClicked: Session.poll()
        }
        Button {
            visible: Navigator.pageFor("/cells") !== ""
            text: qsTr("Open Cells")
            onClicked: Navigator.go("/cells")
        }
    }
}
