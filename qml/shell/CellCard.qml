import QtQuick
import QtQuick.Layouts
import QtQuick.Templates as T
import Laneway
import "../theme"
import "../controls"

// Which cell this is, in its colour, and whether it can be written. It opens the switcher.
T.AbstractButton {
    id: root

    property bool narrow: false
    // A Menu misplaces a Repeater's items among others, so the links are in the same list.
    readonly property var entries: Array.from(Cells.all).concat([
        { name: qsTr("All cells"), place: "/cells" },
        { name: qsTr("Add a cell…"), place: "/cells?edit=new" }
    ])
    readonly property string note: {
        switch (Session.state) {
        case Session.Idle: return Cells.current !== "local" ? qsTr("Not connected")
                                : LocalBroker.state === LocalBroker.Starting ? qsTr("Starting…") : qsTr("Stopped")
        case Session.Connecting: return qsTr("Connecting…")
        case Session.Live: return Session.cellNote || (Session.canWrite ? qsTr("Connected") : qsTr("Read-only"))
        default: return Session.problem?.kind === "signIn" ? qsTr("Signed out") : Session.problem?.kind === "cluster" ? qsTr("No cluster")
                      : Session.problem?.kind === "suspended" ? qsTr("Suspended") : qsTr("Cannot connect")
        }
    }

    function switchTo(id: string) {
        if (id === Cells.current)
            return
        Cells.open(id)
        // A place with parameters names things of the last cell.
        if (Navigator.place !== Navigator.path)
            Navigator.go("/overview")
    }

    implicitHeight: 50
    objectName: "cellCard"
    hoverEnabled: true
    focusPolicy: Qt.TabFocus
    leftPadding: narrow ? 12 : 13
    rightPadding: 8
    Accessible.name: Session.cellName + ", " + note
    Keys.onReturnPressed: clicked()
    onClicked: switcher.open()

    Menu {
        id: switcher
        y: root.height + 4

        Repeater {
            model: root.entries.length

            MenuItem {
                id: entry

                required property int index
                readonly property var cell: root.entries[index] ?? {}

                objectName: "switch:" + text
                leftPadding: 30
                text: cell.name ?? ""
                checked: cell.id === Cells.current
                tone: cell.place ? "info" : ""
                onTriggered: cell.place ? Navigator.go(cell.place) : root.switchTo(cell.id)

                Rectangle {
                    x: 10
                    anchors.verticalCenter: parent.verticalCenter
                    visible: !entry.cell.place
                    width: 12
                    height: 12
                    radius: 3
                    color: entry.cell.color || Theme.consumed
                }
            }
        }
    }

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
                tone: Session.problem && Session.problem.kind !== "signIn" ? "critical" : "muted"
                small: true
                tip: Session.whyNot
            }
        }
        Icon {
            name: Session.state === Session.Live && !Session.canWrite ? "lock" : root.narrow ? "cells" : "chevron-down"
        }
    }
}
