import QtQuick
import QtQuick.Layouts
import Laneway

// A field for the place's `queue` or `group`.
NameField {
    // The name in force.
    property string value
    // Changes that go with it, such as dropping a selection.
    property var resets: ({})

    Layout.preferredWidth: 190
    Layout.fillWidth: true
    Layout.maximumWidth: 190
    label: kind === "queue" ? qsTr("Queue filter") : qsTr("Group filter")
    placeholderText: kind === "queue" ? qsTr("Queue: any") : qsTr("Group: any")
    onValueChanged: {
        text = value
        if (!activeFocus)
            cursorPosition = 0
    }
    onTextEdited: if (text === "") committed("")
    onCommitted: name => {
        if (name !== value)
            Navigator.amend(Object.assign({ [kind]: name }, resets))
    }
}
