import QtQuick
import QtQuick.Layouts
import "../theme"

// A command or an address to copy.
Rectangle {
    id: root

    property string text

    Layout.fillWidth: true
    implicitHeight: Math.max(code.implicitHeight + 20, Theme.control + 6)
    radius: Theme.radius
    color: Theme.raised

    TextEdit {
        id: code
        x: 10
        y: 10
        width: root.width - 48
        text: root.text.length > 2000 ? root.text.slice(0, 2000) + "…" : root.text.trim()
        textFormat: TextEdit.PlainText
        wrapMode: TextEdit.Wrap
        readOnly: true
        selectByMouse: true
        color: Theme.text
        selectionColor: Theme.accent
        selectedTextColor: Theme.accentText
        font.family: Theme.mono
        font.preferShaping: false
        font.pixelSize: Theme.textSmall
    }
    CopyButton {
        x: root.width - width - 3
        y: 3
        value: root.text
    }
}
