import QtQuick
import QtQuick.Layouts
import Laneway
import "../theme"

// A time as typed, with the broker's reading of it. An ambiguous one is asked about.
ColumnLayout {
    id: root

    property alias text: field.text
    property alias label: field.label
    property alias placeholderText: field.placeholderText
    property alias invalid: field.invalid
    // RFC 3339, or empty while the text has no one reading.
    readonly property string time: reading.data?.time ?? ""
    property string settled: ""

    signal edited(text: string)

    function take(value: string) {
        field.text = value
        edited(value)
    }

    spacing: 4

    Timer {
        id: pause
        interval: 250
        onTriggered: root.settled = field.text.trim()
    }
    Resource {
        id: reading
        path: root.settled ? "time" : ""
        query: ({ text: root.settled, zone: Preferences.zone })
        interval: 0
    }

    TextField {
        id: field
        Layout.fillWidth: true
        mono: true
        onTextChanged: pause.restart()
        onTextEdited: root.edited(text)
    }
    Paragraph {
        small: true
        tone: reading.error ? "critical" : "muted"
        text: reading.error || (root.time ? Format.fullTime(root.time) + ", " + Format.ago(root.time) : "")
    }
    Repeater {
        model: reading.refusal?.readings ?? []

        Button {
            required property var modelData

            Layout.fillWidth: true
            text: modelData.label
            onClicked: root.take(modelData.time)
        }
    }
}
