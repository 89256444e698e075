import QtQuick
import QtQuick.Layouts
import Laneway
import "../theme"

// What a message carries beside its payload, as facts.
ColumnLayout {
    id: root

    // The `envelope` of the API.
    property var envelope: null
    readonly property var facts: {
        const all = []
        for (const [name, value] of Object.entries(envelope ?? {})) {
            if (name === "headers") {
                for (const [header, text] of Object.entries(value))
                    all.push({ label: qsTr("Header %1").arg(header), value: String(text), mono: true })
            } else if (name === "origin") {
                all.push({ label: qsTr("Origin"),
                           value: qsTr("%1 of offset %2").arg(Format.words(value.action ?? "copy")).arg(Format.number(value.offset)),
                           place: Navigator.placeOf("/partition", { queue: value.queue, partition: value.partition, offset: value.offset }) })
            } else if (name === "expiresAt") {
                all.push({ label: qsTr("Expires"), value: Format.time(value) })
            } else {
                all.push({ label: Format.words(name), value: Format.setting(value), mono: typeof value === "string" })
            }
        }
        return all
    }

    visible: facts.length > 0
    spacing: 6

    Repeater {
        model: root.facts.length

        Fact {
            required property int index
            readonly property var fact: root.facts[index] ?? {}

            label: fact.label ?? ""
            value: fact.value ?? ""
            mono: fact.mono ?? false
            place: fact.place ?? ""
        }
    }
}
