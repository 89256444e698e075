import QtQuick
import Laneway

// The span of a page's charts, which the place keeps as `range`.
Choice {
    quiet: true
    choices: [
        { value: "15m", label: qsTr("15 min") }, { value: "1h", label: qsTr("1 h") },
        { value: "6h", label: qsTr("6 h") }, { value: "24h", label: qsTr("24 h") },
        { value: "7d", label: qsTr("7 d") }, { value: "30d", label: qsTr("30 d") }
    ]
    onChosen: range => Navigator.amend({ range })
}
