import QtQuick
import QtQuick.Layouts
import QtQuick.Templates as T
import Laneway
import "../theme"

// Edits JSON, and checks it as it is typed. Text that is not edited is given back exactly.
ColumnLayout {
    id: root

    // Setting it replaces what is being edited.
    property string text
    property string label: qsTr("Payload")
    property string placeholderText
    property int lines: 8
    // Laying out more than this would stall the window.
    readonly property bool tooLarge: text.length > 200000
    readonly property string error: text && !tooLarge ? Native.jsonError(text) : ""
    property bool syncing: false

    signal edited(text: string)

    function show() {
        if (syncing)
            return
        syncing = true
        area.text = text.length > 200000 ? "" : text
        syncing = false
    }

    spacing: 4
    onTextChanged: show()

    Rectangle {
        Layout.fillWidth: true
        Layout.fillHeight: true
        implicitHeight: root.lines * 17 + 16
        visible: !root.tooLarge
        radius: Theme.radius
        color: Theme.surface
        border.width: area.activeFocus ? 2 : 1
        border.color: root.error ? Theme.critical : area.activeFocus ? Theme.accent : Theme.controlBorder

        Flickable {
            anchors.fill: parent
            anchors.margins: 2
            clip: true
            boundsBehavior: Flickable.StopAtBounds
            T.ScrollBar.vertical: ScrollBar {}

            T.TextArea.flickable: T.TextArea {
                id: area
                implicitHeight: contentHeight + 2 * padding
                padding: 8
                textFormat: TextEdit.PlainText
                wrapMode: TextEdit.Wrap
                color: Theme.text
                selectionColor: Theme.accent
                selectedTextColor: Theme.accentText
                selectByMouse: true
                font.family: Theme.mono
                font.preferShaping: false
                font.pixelSize: Theme.textSmall
                Accessible.name: root.label
                Keys.onTabPressed: nextItemInFocusChain().forceActiveFocus(Qt.TabFocusReason)
                onTextChanged: {
                    if (root.syncing || !activeFocus)
                        return
                    root.syncing = true
                    root.text = Native.exactText(textDocument)
                    root.syncing = false
                    root.edited(root.text)
                }
            }
        }
        Label {
            x: 10
            y: 10
            width: parent.width - 20
            visible: area.length === 0
            text: root.placeholderText
            tone: "muted"
            mono: true
            wraps: true
        }
    }
    Paragraph {
        visible: root.tooLarge
        tone: "muted"
        text: qsTr("This is too large to edit here. It will be sent as it is.")
    }
    Paragraph {
        small: true
        tone: "critical"
        text: root.error
    }
}
