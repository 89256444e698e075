import QtQuick
import "../theme"

// A state: a dot and a label in its tone, then detail. `of` takes a Why or a Verdict of the API.
Item {
    id: root

    property var of: null
    property string label: of?.label ?? ""
    property string detail: of?.detail ?? ""
    property string tone: of?.tone ?? "muted"

    implicitWidth: Math.ceil(14 + (label.trim() ? name.implicitWidth + (detail ? 6 : 0) : 0) + rest.implicitWidth)
    implicitHeight: name.implicitHeight

    Rectangle {
        anchors.verticalCenter: parent.verticalCenter
        visible: root.label !== ""
        width: 8
        height: 8
        radius: 4
        color: Theme.tone(root.tone)
    }
    Label {
        id: name
        x: 14
        width: Math.min(implicitWidth, root.width - x)
        height: root.height
        text: root.label
        tone: root.tone
    }
    Label {
        id: rest
        x: name.x + (name.text.trim() ? name.width + 6 : 0)
        width: Math.max(0, root.width - x)
        height: root.height
        visible: width > 24 || width >= implicitWidth
        text: Format.oneLine(root.detail)
        tone: "muted"
    }
}
