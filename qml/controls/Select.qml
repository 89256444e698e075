import QtQuick
import "../theme"

// One of many values, from a menu. It shows `value`, and leaves changing it to `chosen`.
Button {
    id: root

    // Each has a `value` and a `label`.
    property var choices: []
    property var value
    // Stands before the value, as in "State: any".
    property string label

    signal chosen(value: var)

    text: (label ? label + ": " : "") + (choices.find(choice => choice.value === value)?.label ?? "")
    rightPadding: 28
    Accessible.role: Accessible.ComboBox
    onClicked: menu.open()

    Icon {
        x: root.width - width - 8
        anchors.verticalCenter: parent.verticalCenter
        name: "chevron-down"
        size: 14
    }
    Menu {
        id: menu
        y: root.height + 4

        Repeater {
            model: root.choices.length

            MenuItem {
                required property int index
                readonly property var choice: root.choices[index] ?? {}

                text: choice.label ?? ""
                checked: choice.value === root.value
                implicitHeight: Theme.control
                onTriggered: root.chosen(choice.value)
            }
        }
    }
}
