import QtQuick
import QtQuick.Layouts
import Laneway
import "../controls"
import "../theme"
import "cells"

Page {
    id: root

    readonly property var cells: Cells.all
    readonly property var health: Cells.health

    title: qsTr("Cells")
    needsCell: false
    fills: false
    verdict: {
        const states = Object.values(health)
        const away = states.filter(state => state.problem).length
        const critical = states.filter(state => state.summary?.findings?.critical > 0).length
        const parts = []
        if (away)
            parts.push(Format.count(away, qsTr("%1 cell cannot be opened"), qsTr("%1 cells cannot be opened")))
        if (critical)
            parts.push(Format.count(critical, qsTr("%1 cell has a critical finding"), qsTr("%1 cells have critical findings")))
        return parts.length ? { label: parts.join(", ") + ".", tone: "critical" }
                            : { label: qsTr("A new critical finding in any cell brings a desktop notification."), tone: "muted" }
    }

    actions: Button {
        kind: "primary"
        iconName: "plus"
        text: qsTr("Add a cell…")
        onClicked: Navigator.amend({ edit: "new" })
    }

    panel: ProfileForm {
        cellId: root.params.edit ?? ""
        onClosed: Navigator.amend({ edit: "" })
    }

    Timer {
        interval: 3000
        running: true
        repeat: true
        triggeredOnStart: true
        onTriggered: Cells.poll()
    }

    Notice {
        visible: text !== ""
        tone: "critical"
        title: qsTr("The profiles cannot be used")
        text: Cells.error
    }
    Repeater {
        model: root.cells.length

        CellHealth {
            required property int index

            cell: root.cells[index] ?? {}
            health: root.health[cell.id] ?? {}
            wide: root.width > 760
        }
    }
    Placeholder {
        Layout.alignment: Qt.AlignHCenter
        Layout.fillWidth: false
        Layout.preferredWidth: 420
        Layout.topMargin: 40
        visible: root.cells.length === 1
        iconName: "cells"
        title: qsTr("No remote cells yet")
        text: qsTr("Add staging or production to switch to it from the sidebar, and to see its health here.")
    }
}
