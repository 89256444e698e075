import QtQuick
import QtQuick.Layouts

// The `effects` of a preview or an operation.
ColumnLayout {
    id: root

    property var effects: []

    visible: effects.length > 0
    spacing: 6

    Repeater {
        model: root.effects.length

        Fact {
            required property int index

            label: root.effects[index]?.label ?? ""
            value: root.effects[index]?.text ?? ""
            strong: true
        }
    }
}
