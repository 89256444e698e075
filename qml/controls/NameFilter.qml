import QtQuick
import QtQuick.Layouts
import Laneway

// A field for the place's `queue` or `group`.
NameField {
    // The name in force.
    property string value

    Layout.preferredWidth: 190
    Layout.fillWidth: true
    Layout.maximumWidth: 190
    label: kind === "queue" ? qsTr("Queue filter") : qsTr("Group filter")
    placeholderText: kind === "queue" ? qsTr("Queue: any") : qsTr("Group: any")
    onValueChanged: text = value
    onTextEdited: if (text === "") committed("")
    onCommitted: name => Navigator.amend({ [kind]: name })
}
