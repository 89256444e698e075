import QtQuick
import QtQuick.Layouts
import QtQuick.Templates as T
import Laneway
import "../theme"
import "../controls"

// Which cell this is, in its colour, and whether it can be written.
T.AbstractButton {
    id: root

    property bool narrow: false
    readonly property string note: {
        switch (Session.state) {
        case Session.Idle: return qsTr("Not connected")
        case Session.Connecting: return qsTr("Connecting…")
        case Session.Live: return Session.cellNote || (Session.canWrite ? qsTr("Connected") : qsTr("Read-only"))
        default: return qsTr("Cannot connect")
        }
    }

    implicitHeight: 50
    objectName: "cellCard"
    hoverEnabled: true
    focusPolicy: Qt.TabFocus
    leftPadding: narrow ? 12 : 13
    rightPadding: 8
    Accessible.name: Session.cellName + ", " + note
    Keys.onReturnPressed: clicked()
    onClicked: Navigator.go(Navigator.pageFor("/cells") ? "/cells" : "/cell")

    background: Rectangle {
        radius: Theme.radiusLarge
        color: root.hovered ? Theme.raised : Theme.surface
        border.color: Session.cellColor.a > 0 ? Session.cellColor : Theme.border

        Rectangle {
            width: 4
            height: parent.height
            radius: 2
            color: Session.cellColor
        }
        FocusRing { visible: root.visualFocus }
    }

    contentItem: RowLayout {
        ColumnLayout {
            visible: !root.narrow
            spacing: 1

            Label {
                Layout.fillWidth: true
                text: Session.cellName || qsTr("No cell")
                strong: true
            }
            Label {
                Layout.fillWidth: true
                text: root.note
                tone: Session.problem ? "critical" : "muted"
                small: true
                tip: Session.whyNot
            }
        }
        Icon {
            name: Session.state === Session.Live && !Session.canWrite ? "lock" : root.narrow ? "cells" : "chevron-right"
        }
    }
}
