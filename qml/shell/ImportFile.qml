import QtQuick
import QtQuick.Layouts
import Qt.labs.platform as Platform
import Laneway
import "../controls"
import "../theme"

// Chooses a file to import, and has the broker read it.
ColumnLayout {
    id: root

    property string queue
    property string fileName
    // The broker's reading of the file.
    property var staged: null

    signal edited(importId: string)

    function take(file: url) {
        fileName = decodeURIComponent(String(file).split("/").pop())
        staged = null
        edited("")
        transfer.upload("imports", { queue, name: fileName }, file)
    }

    objectName: "importFile"
    spacing: Theme.gapSmall

    Transfer {
        id: transfer
        onFinished: reply => {
            root.staged = reply
            root.edited(reply.importId)
        }
    }
    Platform.FileDialog {
        id: dialog
        title: qsTr("Import messages")
        onAccepted: root.take(file)
    }

    Button {
        Layout.fillWidth: true
        text: root.fileName || qsTr("Choose a file…")
        onClicked: dialog.open()
    }
    ProgressBar { visible: transfer.running }
    Paragraph {
        text: transfer.error || (root.staged?.reading ?? "")
        tone: transfer.error ? "critical" : ""
    }
    Repeater {
        model: root.staged?.errors?.slice(0, 5) ?? []

        Paragraph {
            required property var modelData

            text: qsTr("Line %1: ").arg(Format.number(modelData.line)) + modelData.error
            tone: "critical"
            small: true
        }
    }
}
