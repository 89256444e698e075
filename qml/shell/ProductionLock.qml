import QtQuick
import Laneway
import "../controls"
import "../theme"

// Unlocks a production cell for a while, and shows for how long.
Button {
    id: root

    property bool narrow: false
    readonly property bool unlocked: Cells.unlockedUntil > 0
    readonly property string words: unlocked ? qsTr("Lock (%1 min left)").arg(Math.max(1, Math.min(15, Math.ceil(-Format.secondsSince(Cells.unlockedUntil) / 60))))
                                             : qsTr("Unlock…")

    visible: Cells.production
    objectName: "productionLock"
    kind: unlocked ? "danger" : "normal"
    iconName: "lock"
    text: narrow ? "" : words
    tip: narrow ? words : ""
    onClicked: unlocked ? Cells.lock() : dialog.open()

    Dialog {
        id: dialog
        title: qsTr("Unlock %1?").arg(Session.cellName)

        Paragraph { text: qsTr("This is a production cell. It can be changed for 15 minutes, and then locks again. So does switching to another cell.") }

        buttons: [
            Button {
                text: qsTr("Cancel")
                onClicked: dialog.close()
            },
            Button {
                kind: "danger"
                text: qsTr("Unlock for 15 minutes")
                onClicked: {
                    dialog.close()
                    Cells.unlock()
                }
            }
        ]
    }
}
