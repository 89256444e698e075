import QtQuick
import "../theme"

// A state: a dot and a label in its tone, then detail. `of` takes a Why or a Verdict of the API.
Item {
    id: root

    property var of: null
    property string label: of?.label ?? ""
    property string detail: of?.detail ?? ""
    property string tone: of?.tone ?? "muted"
    readonly property int gap: 14

    implicitWidth: Math.ceil(14 + (label.trim() ? name.implicitWidth + (detail ? gap : 0) : 0) + rest.implicitWidth)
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
        tip: root.detail && !rest.visible ? Format.oneLine(root.detail) : truncated ? text : ""
    }
    Label {
        x: name.x + name.width
        width: root.gap
        height: root.height
        visible: rest.visible && name.text.trim() !== "" && root.detail !== ""
        text: "·"
        tone: "muted"
        horizontalAlignment: Text.AlignHCenter
        Accessible.ignored: true
    }
    Label {
        id: rest
        x: name.x + (name.text.trim() ? name.width + root.gap : 0)
        width: Math.max(0, root.width - x)
        height: root.height
        // A stump says nothing, so the label's tooltip takes its place.
        visible: width > 110 || width >= implicitWidth
        text: Format.oneLine(root.detail)
        tone: "muted"
    }
}
