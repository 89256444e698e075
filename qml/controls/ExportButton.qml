import QtQuick
import QtQuick.Dialogs
import QtQuick.Layouts
import "../theme"

// Saves all that a filter matches to a file, or stops the export that is under way.
RowLayout {
    id: root

    // "messages" or "deadLetters".
    property string what
    property var filter: ({})
    property string format: "ndjson"

    function choose(chosen: string) {
        format = chosen
        dialog.open()
    }

    function save(file: url) {
        Exports.save(Object.assign({ what, format }, filter), file)
    }

    Layout.fillWidth: false
    objectName: "export"

    FileDialog {
        id: dialog
        objectName: "exportDialog"
        title: qsTr("Export")
        fileMode: FileDialog.SaveFile
        defaultSuffix: root.format
        nameFilters: [root.format.toUpperCase() + " (*." + root.format + ")"]
        onAccepted: root.save(selectedFile)
    }

    MenuButton {
        visible: !Exports.running
        text: qsTr("Export")
        iconName: "download"

        MenuItem {
            text: qsTr("As NDJSON…")
            onTriggered: root.choose("ndjson")
        }
        MenuItem {
            text: qsTr("As CSV…")
            onTriggered: root.choose("csv")
        }
    }
    Button {
        visible: Exports.running
        iconName: "close"
        text: qsTr("Exporting %1").arg(Format.bytes(Exports.bytes))
        tip: qsTr("Stop the export")
        onClicked: Exports.cancel()
    }
}
