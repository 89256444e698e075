import QtQuick
import QtQuick.Templates as T
import "../theme"

T.TextField {
    id: root

    // What a screen reader calls it.
    property string label: placeholderText
    property string iconName
    property string unit
    property bool mono: false
    property bool invalid: false

    implicitWidth: 200
    implicitHeight: Theme.control
    leftPadding: iconName ? 32 : 10
    rightPadding: unit ? unitLabel.implicitWidth + 18 : 10
    verticalAlignment: TextInput.AlignVCenter
    color: enabled ? Theme.text : Theme.muted
    selectionColor: Theme.accent
    selectedTextColor: Theme.accentText
    selectByMouse: true
    font.family: mono ? Theme.mono : Theme.sans
    font.preferShaping: !mono
    font.pixelSize: mono ? Theme.textSmall : Theme.textBody
    Accessible.name: label

    background: Rectangle {
        radius: Theme.radius
        color: root.enabled ? Theme.surface : Theme.raised
        border.width: root.activeFocus ? 2 : 1
        border.color: root.invalid ? Theme.critical : root.activeFocus ? Theme.accent : Theme.controlBorder

        Icon {
            x: 9
            anchors.verticalCenter: parent.verticalCenter
            name: root.iconName
        }
        Label {
            x: root.leftPadding
            width: root.width - root.leftPadding - root.rightPadding
            height: root.height
            visible: root.length === 0 && root.preeditText === ""
            text: root.placeholderText
            tone: "muted"
            tip: ""
            Accessible.ignored: true
        }
        Label {
            id: unitLabel
            x: root.width - width - 10
            height: root.height
            text: root.unit
            tone: "muted"
        }
    }
}
