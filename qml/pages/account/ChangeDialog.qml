import QtQuick
import QtQuick.Layouts
import Laneway
import "../../controls"
import "../../theme"

// Asks before one change to the cluster's keys or members, and stays open if the gateway refuses it.
Dialog {
    id: root

    property string verb
    property bool destructive: false
    property bool complete: true
    // `method`, `path`, and perhaps `query` and `body`.
    property var request
    default property alias fields: fieldColumn.data
    property bool busy: false
    property string error

    signal made(reply: var)

    function submit() {
        if (!complete || busy)
            return
        busy = true
        error = ""
        Session.call(contentItem, request.method, request.path, request.query ?? {}, request.body ?? "", reply => {
            busy = false
            error = Format.sentence(reply.error)
            if (reply.ok) {
                close()
                made(reply.data)
            }
        })
    }

    closePolicy: busy ? Popup.NoAutoClose : Popup.CloseOnEscape
    onAboutToHide: error = ""

    content: [
        ColumnLayout {
            id: fieldColumn
            spacing: Theme.gap
        },
        Paragraph {
            objectName: "refusal"
            text: root.error
            tone: "critical"
            Accessible.role: Accessible.AlertMessage
        }
    ]

    buttons: [
        Button {
            text: qsTr("Cancel")
            enabled: !root.busy
            onClicked: root.close()
        },
        Button {
            kind: root.destructive ? "danger" : "primary"
            text: root.verb
            enabled: root.complete && !root.busy
            onClicked: root.submit()
        }
    ]
}
