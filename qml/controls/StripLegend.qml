import QtQuick
import "../theme"

// What a Strip's colours mean.
Row {
    spacing: Theme.gap

    Repeater {
        model: [{ label: qsTr("Consumed"), color: "consumed" }, { label: qsTr("Leased"), color: "leased" },
                { label: qsTr("Waiting"), color: "waiting" }, { label: qsTr("Dead letter"), color: "critical" }]

        Label {
            id: entry

            required property var modelData

            leftPadding: 13
            text: modelData.label
            tone: "muted"
            small: true

            Rectangle {
                anchors.verticalCenter: parent.verticalCenter
                width: 8
                height: 8
                radius: 2
                color: Theme[entry.modelData.color]
            }
        }
    }
}
