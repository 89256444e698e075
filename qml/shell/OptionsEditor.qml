import QtQuick
import QtQuick.Layouts
import Laneway
import "../theme"
import "../controls"

// A queue's options, by section. Only those that differ from the queue's own are entered.
ColumnLayout {
    id: root

    // Empty for a queue that does not exist yet.
    property string queue
    property var changes: ({})
    property string openSection
    readonly property var options: catalogue.data?.items ?? []
    readonly property var sections: [...new Set(options.map(option => option.section))]
    // The queue's options when the form opened; null until they come.
    property var current: null

    signal edited(changes: var)

    function valueOf(option: var): var {
        return option.name in changes ? changes[option.name] : originalOf(option)
    }

    function originalOf(option: var): var {
        return current?.[option.name] ?? option.default
    }

    function textOf(value: var): string {
        return !Format.isKnown(value) ? "" : typeof value === "object" ? JSON.stringify(value) : String(value)
    }

    // Text that is not of the option's kind is sent as it is, for the broker to refuse by name.
    function parse(option: var, text: string): var {
        if (text.trim() === "")
            return option.default
        if (option.kind === "integer" && /^\s*-?[\d,]+\s*$/.test(text))
            return Number(text.replace(/,/g, ""))
        return option.kind === "object" && !Native.jsonError(text) ? JSON.parse(text) : text
    }

    function change(option: var, value: var) {
        const next = Object.assign({}, changes, { [option.name]: value })
        if (textOf(value) === textOf(originalOf(option)))
            delete next[option.name]
        changes = next
        edited(next)
    }

    spacing: 2

    Resource {
        id: catalogue
        path: "queue-options"
        interval: 0
    }
    Resource {
        path: root.queue ? "queue" : ""
        query: ({ queue: root.queue })
        interval: 0
        onDataChanged: root.current = root.current ?? data?.options ?? null
    }

    Repeater {
        model: root.current || !root.queue ? root.sections : []

        ColumnLayout {
            id: section

            required property string modelData
            readonly property bool open: root.openSection === modelData
            readonly property var members: root.options.filter(option => option.section === modelData)
            readonly property int changed: members.filter(option => option.name in root.changes).length

            spacing: 10

            Button {
                Layout.leftMargin: -8
                objectName: "section:" + section.modelData
                kind: "quiet"
                iconName: section.open ? "chevron-down" : "chevron-right"
                text: section.modelData + (section.changed ? qsTr(" · %1 changed").arg(section.changed) : "")
                onClicked: root.openSection = section.open ? "" : section.modelData
            }
            Repeater {
                model: section.open ? section.members : []

                ColumnLayout {
                    id: entry

                    required property var modelData
                    readonly property var value: root.valueOf(modelData)

                    Layout.bottomMargin: 4
                    spacing: 4

                    CheckBox {
                        Layout.fillWidth: true
                        visible: entry.modelData.kind === "boolean"
                        text: entry.modelData.label
                        checked: entry.value === true
                        onToggled: root.change(entry.modelData, checked)
                    }
                    Paragraph {
                        visible: entry.modelData.kind !== "boolean"
                        text: entry.modelData.label
                        Accessible.ignored: true
                    }
                    Choice {
                        Layout.fillWidth: true
                        visible: entry.modelData.kind === "choice"
                        choices: (entry.modelData.choices ?? []).map(choice => typeof choice === "string" ? { value: choice, label: Format.words(choice) } : choice)
                        value: entry.value
                        onChosen: value => root.change(entry.modelData, value)
                    }
                    TextField {
                        Layout.fillWidth: true
                        visible: entry.modelData.kind !== "boolean" && entry.modelData.kind !== "choice"
                        objectName: "option:" + entry.modelData.name
                        label: entry.modelData.label
                        unit: entry.modelData.unit ?? ""
                        placeholderText: Format.setting(entry.modelData.default)
                        onTextEdited: root.change(entry.modelData, root.parse(entry.modelData, text))
                        Component.onCompleted: text = root.textOf(entry.value)
                    }
                    Paragraph {
                        text: entry.modelData.help ?? ""
                        tone: "muted"
                        small: true
                    }
                }
            }
        }
    }
}
