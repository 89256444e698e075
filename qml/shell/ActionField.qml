import QtQuick
import QtQuick.Layouts
import Laneway
import "../controls"

// One field of resources/actions.json.
ColumnLayout {
    id: root

    required property var field
    readonly property string kind: field.kind
    readonly property var entry: Actions.entries[field.name]
    readonly property string text: typeof entry === "string" ? entry : ""
    readonly property string error: Actions.refusal?.field?.split(/[.[]/)[0] === field.name ? Actions.refusal.error : ""
    // These editors say for themselves what is wrong with their text.
    readonly property bool checksItself: ((kind === "payload" || kind === "object") && text.length < 200000 && !!Native.jsonError(text))
                                         || (kind === "time" && !(editor.item as TimeField)?.time)

    function enter(value: var) {
        Actions.enter(field.name, value)
    }

    function takeFocusIfMissing(): bool {
        const missing = Actions.shownFields.includes(field.name) && !!field.required && entry === ""
        if (missing)
            editor.nextItemInFocusChain().forceActiveFocus()
        return missing
    }

    objectName: "field:" + field.name
    spacing: 5

    Label {
        Layout.fillWidth: true
        visible: root.kind !== "boolean"
        text: root.field.label
        tone: "muted"
        Accessible.name: ""
        Accessible.ignored: true
    }
    Choice {
        Layout.fillWidth: true
        visible: choices.length > 0
        choices: (root.field.choices ?? root.field.presets ?? []).map(choice => ({ value: String(choice.value ?? ""), label: choice.label }))
        value: root.text
        onChosen: value => root.enter(value)
    }
    Loader {
        id: editor
        Layout.fillWidth: true
        active: root.kind !== "choice"
        visible: active
        sourceComponent: ({ "boolean": tick, time, payload: json, object: json, queue: name, group: name, options, file })[root.kind] ?? line
    }
    Paragraph {
        readonly property bool faulted: root.error !== "" && !root.checksItself

        text: faulted ? root.error : root.field.help ?? ""
        tone: faulted ? "critical" : "muted"
        small: true
    }

    Component {
        id: line

        TextField {
            text: root.text
            label: root.field.label
            placeholderText: root.field.placeholder ?? ""
            unit: root.field.unit ?? ""
            invalid: root.error !== ""
            onTextEdited: root.enter(text)
        }
    }
    Component {
        id: name

        NameField {
            kind: root.kind
            queue: Actions.entries.toQueue || (Actions.request.queue ?? "")
            text: root.text
            label: root.field.label
            placeholderText: root.field.placeholder ?? ""
            invalid: root.error !== ""
            onTextEdited: root.enter(text)
        }
    }
    Component {
        id: time

        TimeField {
            text: root.text
            label: root.field.label
            placeholderText: root.field.placeholder ?? ""
            invalid: root.error !== ""
            onEdited: text => root.enter(text)
        }
    }
    Component {
        id: json

        PayloadEditor {
            text: root.text
            label: root.field.label
            placeholderText: root.field.placeholder ?? ""
            lines: root.kind === "payload" ? 8 : 3
            onEdited: text => root.enter(text)
        }
    }
    Component {
        id: tick

        CheckBox {
            text: root.field.label
            checked: root.entry === true
            onToggled: root.enter(checked)
        }
    }
    Component {
        id: options

        OptionsEditor {
            queue: Actions.request.action === "configureQueue" ? Actions.request.queue : ""
            onEdited: changes => root.enter(changes)
            Component.onCompleted: changes = root.entry ?? {}
        }
    }
    Component {
        id: file

        ImportFile {
            queue: Actions.request.queue ?? ""
            onEdited: importId => root.enter(importId)
        }
    }
}
