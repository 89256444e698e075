import QtQuick
import "../theme"

// All text goes through this, so that none is read as markup. Cut text shows whole in a tooltip.
Text {
    id: root

    // A tone of the API, such as "muted" or "critical".
    property string tone
    property bool mono: false
    property bool strong: false
    property bool small: false
    property bool wraps: false
    property string tip: truncated ? text : ""

    textFormat: Text.PlainText
    color: Theme.tone(tone)
    font.family: mono ? Theme.mono : Theme.sans
    font.pixelSize: small || mono ? Theme.textSmall : Theme.textBody
    // A ligature would draw != or </ in a payload as another sign.
    font.preferShaping: !mono
    font.weight: strong ? Font.DemiBold : Font.Normal
    wrapMode: wraps ? Text.Wrap : Text.NoWrap
    lineHeight: wraps ? 1.12 : 1
    elide: Text.ElideRight
    verticalAlignment: Text.AlignVCenter
    Accessible.role: Accessible.StaticText
    Accessible.name: text

    HoverHandler {
        enabled: root.tip !== ""
        onHoveredChanged: Tips.offer(root, root.tip, hovered)
    }
}
