import QtQuick
import QtQuick.Layouts
import Laneway
import "../theme"

// A name at the left and its value at the right. A click follows `place`, or else copies.
RowLayout {
    id: root

    property string label
    property string value
    property string tone
    property bool mono: false
    property bool strong: false
    property string place
    // What a click copies; by default the value.
    property string copyText: value

    Layout.fillWidth: true
    Layout.fillHeight: false
    Layout.minimumHeight: 20
    objectName: "fact:" + label
    spacing: Theme.gap

    Label {
        Layout.maximumWidth: 190
        text: root.label
        tone: "muted"
    }
    Item {
        Layout.fillWidth: true
        implicitHeight: link.implicitHeight

        Link {
            id: link
            anchors.right: parent.right
            width: Math.min(implicitWidth, parent.width)
            text: Format.oneLine(root.value)
            tone: root.tone || (root.place ? "info" : "")
            mono: root.mono
            strong: root.strong
            place: root.place
            focusPolicy: root.place || root.mono ? Qt.TabFocus : Qt.NoFocus
            onClicked: if (!root.place) Native.copy(root.copyText)
        }
    }
}
