pragma Singleton
import QtQuick
import Laneway

// The tokens of resources/theme.json, by type.
QtObject {
    readonly property var colors: Preferences.colors
    readonly property var sizes: Preferences.sizes

    readonly property color page: colors.page
    readonly property color surface: colors.surface
    readonly property color raised: colors.raised
    readonly property color selected: colors.selected
    readonly property color border: colors.border
    readonly property color controlBorder: colors.controlBorder
    readonly property color text: colors.text
    readonly property color muted: colors.muted
    readonly property color accent: colors.accent
    readonly property color accentText: colors.onAccent
    readonly property color ok: colors.ok
    readonly property color warning: colors.warning
    readonly property color critical: colors.critical
    readonly property color consumed: colors.consumed
    readonly property color leased: colors.leased
    readonly property color waiting: colors.waiting
    readonly property color jsonKey: colors.jsonKey
    readonly property color jsonString: colors.jsonString
    readonly property color jsonNumber: colors.jsonNumber

    readonly property int textSmall: sizes.textSmall
    readonly property int textBody: sizes.text
    readonly property int textHeading: sizes.textHeading
    readonly property int textTitle: sizes.textTitle
    readonly property int textFigure: sizes.textFigure
    readonly property int gapSmall: sizes.gapSmall
    readonly property int gap: sizes.gap
    readonly property int gapLarge: sizes.gapLarge
    readonly property int radius: sizes.radius
    readonly property int radiusLarge: sizes.radiusLarge
    readonly property int control: sizes.control
    readonly property int row: sizes.row
    readonly property int sidebar: sizes.sidebar
    readonly property int panel: sizes.panel

    readonly property string sans: Preferences.fontFamily("sans")
    readonly property string mono: Preferences.fontFamily("mono")

    // The colour of a tone of the API. Any other word gives that of plain text.
    function tone(name: string): color {
        switch (name) {
        case "ok": return ok
        case "info": return accent
        case "warning": return warning
        case "critical": return critical
        case "muted": return muted
        default: return text
        }
    }

    function faint(base: color, opacity: real): color {
        return Qt.rgba(base.r, base.g, base.b, opacity)
    }
}
