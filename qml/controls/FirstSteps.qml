import QtQuick
import QtQuick.Layouts
import Laneway
import "../theme"

// What an empty cell offers: a first push, and demo traffic where the broker has it.
ColumnLayout {
    id: root

    property string error

    spacing: Theme.gap

    CodeBlock {
        text: Session.url ? Session.curl("/api/v1/push", '{"items":[{"queue":"hello","payload":{"text":"Hello"}}]}') : ""
    }
    RowLayout {
        Layout.alignment: Qt.AlignHCenter
        spacing: 8

        Button {
            visible: Session.me?.demo === "off"
            kind: "primary"
            iconName: "play"
            text: qsTr("Start demo traffic")
            whyNot: Session.whyNot
            onClicked: Session.call(root, "POST", "demo", {}, { on: true }, reply => root.error = reply.error)
        }
        ActionButton {
            text: qsTr("Push a message…")
            request: ({ action: "push" })
        }
    }
    Paragraph {
        text: root.error
        tone: "critical"
    }
}
