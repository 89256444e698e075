import QtQuick
import QtQuick.Layouts
import "../../controls"
import "../../theme"

// How much of one of the plan's limits is used.
Card {
    id: root

    property string label
    // Null if it is not known.
    property var used: null
    // Null for none.
    property var limit: null
    property bool inBytes: false
    readonly property bool limited: Format.isKnown(limit)
    readonly property real share: !limited || !Format.isKnown(used) ? 0 : limit > 0 ? used / limit : 1
    readonly property string tone: share >= 1 ? "critical" : share >= 0.8 ? "warning" : ""

    function write(value: var): string {
        return inBytes ? Format.binaryBytes(value) : Format.number(value)
    }

    Layout.preferredWidth: 100
    objectName: "meter:" + label
    spacing: 4

    Label {
        Layout.fillWidth: true
        text: root.label
        tone: "muted"
    }
    Label {
        Layout.fillWidth: true
        text: root.write(root.used)
        tone: root.tone
        strong: true
        font.pixelSize: Theme.textFigure
    }
    ProgressBar {
        opacity: root.limited ? 1 : 0
        value: root.share
        tone: root.tone || "info"
    }
    Label {
        Layout.fillWidth: true
        text: !root.limited ? qsTr("no limit") : !Format.isKnown(root.used) ? qsTr("of %1; not measured yet").arg(root.write(root.limit))
            : qsTr("%1% of %2").arg(Format.number(Math.floor(100 * root.share))).arg(root.write(root.limit))
        tone: root.tone || "muted"
        small: true
    }
}
