import QtQuick
import QtQuick.Layouts
import QtQuick.Templates as T
import Laneway
import "../theme"

T.Button {
    id: root

    // "normal", "primary", "danger" or "quiet".
    property string kind: "normal"
    property string iconName
    // Names a button that has only an icon.
    property string tip
    // While it is not empty the button is off, and its tooltip says why.
    property string whyNot
    // Whether it stays for a member whose role may not use it, because its text tells something.
    property bool informs: false
    readonly property bool filled: enabled && (kind === "primary" || kind === "danger")
    readonly property color ink: filled ? Theme.accentText
                               : !enabled || (kind === "quiet" && !hovered && !checked) ? Theme.muted : Theme.text

    implicitWidth: text ? Math.ceil(implicitContentWidth) + leftPadding + rightPadding : implicitHeight
    implicitHeight: Theme.control
    horizontalPadding: !text ? 0 : kind === "quiet" ? 8 : Theme.gap
    enabled: whyNot === ""
    opacity: enabled ? 1 : 0.6
    hoverEnabled: true
    focusPolicy: Qt.TabFocus
    Accessible.name: text || tip
    Accessible.description: whyNot
    Keys.onReturnPressed: clicked()
    Keys.onEnterPressed: clicked()

    contentItem: RowLayout {
        spacing: Theme.gapSmall

        Icon {
            Layout.alignment: Qt.AlignCenter
            visible: root.iconName !== ""
            name: root.iconName
            color: root.ink
        }
        Label {
            Layout.fillWidth: true
            visible: root.text !== ""
            text: root.text
            color: root.ink
            horizontalAlignment: root.iconName ? Text.AlignLeft : Text.AlignHCenter
            font.weight: root.kind === "primary" || root.kind === "danger" ? Font.DemiBold : Font.Normal
        }
    }

    background: Rectangle {
        readonly property color fill: root.kind === "danger" ? Theme.critical : Theme.accent

        radius: Theme.radius
        color: root.filled ? (root.down ? Qt.darker(fill, 1.2) : root.hovered ? Qt.darker(fill, 1.08) : fill)
             : root.checked || root.down ? Theme.selected
             : root.hovered && root.enabled ? Theme.raised
             : root.kind === "quiet" ? "transparent" : Theme.surface
        border.width: root.filled || root.kind === "quiet" ? 0 : 1
        border.color: root.checked ? Theme.accent : Theme.controlBorder

        FocusRing { visible: root.visualFocus }
    }

    Binding {
        target: root
        property: "visible"
        value: false
        when: root.whyNot !== "" && !root.informs && Account.hidesWrites && root.whyNot === Session.whyNot
    }
    HoverHandler {
        onHoveredChanged: Tips.offer(root, root.whyNot || root.tip, hovered)
    }
}
