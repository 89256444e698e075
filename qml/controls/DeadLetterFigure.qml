import QtQuick
import "../theme"

Figure {
    // Anything with `deadLetters` and `rates`.
    property var of: null
    readonly property var arriving: of?.rates?.deadLettered

    label: qsTr("Dead letters")
    value: Format.number(of?.deadLetters)
    note: arriving === 0 ? qsTr("none arriving") : qsTr("%1 arriving").arg(Format.rate(arriving))
    noteTone: arriving > 0 ? "critical" : "muted"
}
