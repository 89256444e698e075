import QtQuick
import QtQuick.Layouts
import "../theme"

// One of a few values, side by side. It shows `value`, and leaves changing it to `chosen`.
Flow {
    id: root

    // Each has a `value` and a `label`.
    property var choices: []
    property var value
    // Smaller and without borders, for a card's heading.
    property bool quiet: false

    signal chosen(value: var)

    // One row, unless its layout gives it less.
    Layout.preferredWidth: Array.from(children).reduce((sum, child) => sum + child.implicitWidth + spacing, 0)
    spacing: quiet ? 0 : Theme.gapSmall

    Repeater {
        model: root.choices

        Button {
            required property var modelData

            text: modelData.label
            kind: root.quiet ? "quiet" : "normal"
            implicitHeight: root.quiet ? 24 : Theme.control
            checked: modelData.value === root.value
            Accessible.role: Accessible.RadioButton
            onClicked: root.chosen(modelData.value)
        }
    }
}
