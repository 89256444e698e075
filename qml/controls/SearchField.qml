import QtQuick

// A filter's field. `committed` comes after a pause in typing, or with Return.
TextField {
    id: root

    // The text in force. Typing is never overwritten by it.
    property string value

    signal committed(text: string)

    iconName: "search"
    onValueChanged: if (!activeFocus) text = value
    onTextEdited: pause.restart()
    onAccepted: committed(text)
    Component.onCompleted: text = value

    Timer {
        id: pause
        interval: 250
        onTriggered: root.committed(root.text)
    }
}
