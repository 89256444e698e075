import QtQuick
import QtQuick.Layouts
import Laneway
import "../theme"
import "../controls"

// Every write: its form, what it will do, the confirmation, and the receipt.
Panel {
    id: root

    readonly property var preview: Actions.preview
    readonly property var operation: Actions.operation
    readonly property bool ready: Actions.ready
    readonly property bool busy: Actions.busy
    readonly property string nameToType: preview?.confirm ?? ""
    readonly property string obstacle: Session.whyNot
        || (nameToType && confirmName.text !== nameToType ? qsTr("Type the name first.") : "")
    // An error that belongs to no field in view.
    readonly property string error: Actions.refusal && !Actions.shownFields.includes(Actions.refusal.field?.split(/[.[]/)[0]) ? Actions.refusal.error : ""
    readonly property var fields: Actions.fields
    property bool showsAdvanced: false
    property bool showsCurl: false

    function apply() {
        if (ready && !obstacle)
            Actions.apply(confirmName.text, reason.text)
    }

    objectName: "actionPanel"
    open: true
    title: operation?.title ?? preview?.title ?? Actions.title
    subtitle: operation ? "" : Actions.help
    onClosed: Actions.close()
    Component.onCompleted: forceActiveFocus()

    // A field can take the keyboard only once the panel is in view.
    Timer {
        interval: 1
        running: true
        onTriggered: {
            for (let index = 0; index < form.count; ++index) {
                if ((form.itemAt(index) as ActionField).takeFocusIfMissing())
                    break
            }
        }
    }
    Shortcut {
        sequences: ["Ctrl+Return", "Ctrl+Enter"]
        onActivated: root.apply()
    }

    ColumnLayout {
        visible: !root.operation
        spacing: Theme.gap

        Repeater {
            id: form
            model: root.fields

            ActionField {
                required property var modelData

                field: modelData
                visible: Actions.shownFields.includes(modelData.name) && (!modelData.advanced || root.showsAdvanced || text !== "")
            }
        }
        Link {
            visible: !root.showsAdvanced && root.fields.some(field => field.advanced)
            text: qsTr("More options")
            onClicked: root.showsAdvanced = true
        }
        Divider {}
        Heading { text: qsTr("What will happen") }
        ProgressBar {
            implicitHeight: 3
            visible: root.busy && !root.preview
        }
        Paragraph {
            visible: !root.preview && !root.busy && !root.error
            text: qsTr("Complete the form to see. Nothing changes until you confirm.")
            tone: "muted"
        }
        ColumnLayout {
            visible: !!root.preview
            opacity: root.ready ? 1 : 0.5
            objectName: "preview"
            spacing: 10

            Paragraph { text: root.preview?.summary ?? "" }
            Repeater {
                model: root.preview?.warnings ?? []

                Notice {
                    id: warning

                    required property var modelData

                    text: modelData.text

                    Button {
                        visible: !!warning.modelData.fix
                        text: warning.modelData.fix?.label ?? ""
                        onClicked: Actions.open(warning.modelData.fix.request)
                    }
                }
            }
            Effects { effects: root.preview?.effects ?? [] }
            Paragraph {
                text: root.preview?.note ?? ""
                tone: "muted"
                small: true
            }
        }
        Notice {
            visible: root.error !== ""
            objectName: "refusal"
            tone: "critical"
            text: root.error
        }
        CodeBlock {
            visible: root.showsCurl && root.ready
            objectName: "curl"
            text: visible ? Actions.curl(reason.text) : ""
        }
    }

    ColumnLayout {
        visible: !!root.operation
        objectName: "receipt"
        spacing: 10

        OperationProgress {
            id: progress
            operation: root.operation
        }
        Paragraph { text: root.operation?.summary ?? "" }
        Effects { effects: root.operation?.effects ?? [] }
        Paragraph {
            visible: progress.running
            text: qsTr("It runs in the cell, and goes on if you close the console.")
            tone: "muted"
        }
        Buttons {
            Layout.topMargin: 4

            ActionButton {
                id: rest
                visible: !!Actions.entries.sample && !progress.running
                kind: "primary"
                text: qsTr("Redrive the rest…")
                request: Object.assign({}, Actions.request, Actions.entries, { sample: undefined })
            }
            Button {
                kind: rest.visible ? "normal" : "primary"
                text: qsTr("Close")
                objectName: "closeReceipt"
                onClicked: Actions.close()
            }
            Button {
                visible: !!root.operation?.place && root.operation.place !== Navigator.place
                text: qsTr("Show")
                onClicked: Navigator.go(root.operation.place)
            }
            Button {
                kind: "quiet"
                text: qsTr("See in Activity")
                onClicked: Navigator.open("/activity", { operation: root.operation.id })
            }
        }
    }

    // Whoever is about to confirm must have seen all that will happen.
    footer: ColumnLayout {
        readonly property bool typing: reason.activeFocus || confirmName.activeFocus

        onTypingChanged: if (typing) root.scrollToEnd()
        visible: !root.operation
        spacing: 10

        TextField {
            id: reason
            Layout.fillWidth: true
            objectName: "reason"
            placeholderText: qsTr("Reason (kept in Activity)")
            onAccepted: root.apply()
        }
        Paragraph {
            visible: confirmName.isLong
            text: root.nameToType
            mono: true
            maximumLineCount: 6
        }
        TextField {
            id: confirmName

            readonly property bool isLong: root.nameToType.length > 24

            Layout.fillWidth: true
            visible: root.nameToType !== ""
            objectName: "confirmName"
            placeholderText: isLong ? qsTr("Type the name above to confirm") : qsTr("Type %1 to confirm").arg(root.nameToType)
            onAccepted: root.apply()
        }
        RowLayout {
            spacing: Theme.gapSmall

            Rectangle {
                implicitWidth: 8
                implicitHeight: 8
                radius: 2
                visible: Session.cellColor.a > 0
                color: Session.cellColor
            }
            Paragraph {
                text: (Account.cluster ? qsTr("In the cluster %1 of %2.").arg(Account.cluster) : qsTr("In the cell %1.")).arg(Session.cellName)
                    + (Session.whyNot ? " " + Session.whyNot : "")
                tone: Session.whyNot ? "warning" : "muted"
                small: true
            }
        }
        Buttons {
            Button {
                width: Math.min(implicitWidth, parent.width)
                objectName: "apply"
                kind: root.preview?.destructive ? "danger" : "primary"
                text: root.preview?.verb ?? Actions.title
                whyNot: root.obstacle
                enabled: root.ready && !whyNot
                onClicked: root.apply()
            }
            Button {
                text: qsTr("Cancel")
                onClicked: Actions.close()
            }
            Button {
                kind: "quiet"
                text: qsTr("Copy as curl")
                enabled: root.ready
                onClicked: {
                    root.showsCurl = true
                    root.scrollToEnd()
                    Native.copy(Actions.curl(reason.text))
                }
            }
        }
    }
}
