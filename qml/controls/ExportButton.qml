import QtQuick
import QtQuick.Layouts
import Qt.labs.platform as Platform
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
        const name = Array.of(filter.queue, what === "messages" ? "messages" : "dead-letters").filter(part => part).join("-")
        dialog.currentFile = dialog.folder + "/" + name.replace(/[^\w.-]/g, "_") + "." + format
        dialog.open()
    }

    Layout.fillWidth: false

    // Where the desktop has no dialog, that of QtQuick.Dialogs would replace a file without asking.
    Platform.FileDialog {
        id: dialog
        title: qsTr("Export")
        folder: Platform.StandardPaths.writableLocation(Platform.StandardPaths.HomeLocation)
        fileMode: Platform.FileDialog.SaveFile
        defaultSuffix: root.format
        nameFilters: [root.format.toUpperCase() + " (*." + root.format + ")"]
        onAccepted: Exports.save(Object.assign({ what: root.what, format: root.format }, root.filter), file)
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
