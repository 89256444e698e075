import QtQuick
import QtQuick.Templates as T
import Laneway

// Text that leads to a place, or just signals `clicked`.
T.AbstractButton {
    id: root

    property string place
    property alias tone: label.tone
    property alias mono: label.mono
    property alias strong: label.strong

    implicitWidth: Math.ceil(label.implicitWidth)
    implicitHeight: label.implicitHeight
    hoverEnabled: true
    focusPolicy: Qt.TabFocus
    Accessible.role: Accessible.Link
    Accessible.name: text
    Keys.onReturnPressed: clicked()
    onClicked: if (place) Navigator.go(place)

    contentItem: Label {
        id: label
        text: root.text
        tone: "info"
        font.underline: root.hovered
    }

    FocusRing { visible: root.visualFocus }
    HoverHandler { cursorShape: Qt.PointingHandCursor }
}
