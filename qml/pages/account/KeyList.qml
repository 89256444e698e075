import QtQuick
import QtQuick.Layouts
import Laneway
import "../../controls"
import "../../theme"

// The cluster's API keys. A new one is shown once.
ColumnLayout {
    id: root

    readonly property var scopes: [
        { value: "produce", label: qsTr("produce: push, and run transactions") },
        { value: "consume", label: qsTr("consume: pop and ack") },
        { value: "read", label: qsTr("read: see queues, messages and lag") },
        { value: "admin", label: qsTr("admin: read, configure, seek, redrive and delete") }
    ]

    spacing: Theme.gap

    Filters {
        Paragraph {
            text: qsTr("Programs use a key to reach %1. It lasts until it is revoked.").arg(Account.cluster)
            tone: "muted"
        }
        Button {
            kind: "primary"
            iconName: "plus"
            text: qsTr("New key…")
            whyNot: Session.lock
            onClicked: creation.open()
        }
    }
    DataTable {
        id: table
        name: "keys"
        clickable: false
        emptyIcon: "lock"
        emptyTitle: qsTr("No keys yet")

        list: PagedList {
            path: root.visible ? "/api/console/keys" : ""
            keys: ["id"]
            pageSize: 0
            interval: 10000
        }

        TableColumn {
            title: qsTr("Name")
            width: 120
            stretch: 2
            text: row => row.name
            tone: row => row.revoked_at ? "muted" : ""
        }
        TableColumn {
            title: qsTr("Scopes")
            width: 200
            stretch: 1
            text: row => row.scopes.join(", ")
            tone: row => row.revoked_at ? "muted" : ""
        }
        TableColumn {
            title: qsTr("Made by")
            width: 130
            stretch: 2
            optional: 2
            text: row => row.created_by
            tone: () => "muted"
        }
        TableColumn {
            title: qsTr("Made")
            width: 90
            optional: 1
            text: row => Format.ago(row.created_at)
            tone: () => "muted"
        }
        TableColumn {
            title: qsTr("Last used")
            width: 90
            text: row => row.last_used_at ? Format.ago(row.last_used_at) : qsTr("Never")
            tone: () => "muted"
        }
        TableColumn {
            width: 84

            cell: TableCell {
                id: cell

                Label {
                    anchors.centerIn: parent
                    visible: !!cell.row.revoked_at
                    text: qsTr("Revoked")
                    tone: "muted"
                    tip: Format.fullTime(cell.row.revoked_at)
                }
                Button {
                    anchors.centerIn: parent
                    implicitHeight: 26
                    visible: !cell.row.revoked_at
                    objectName: "revoke:" + cell.row.name
                    text: qsTr("Revoke…")
                    whyNot: Session.lock
                    onClicked: {
                        revocation.key = cell.row
                        revocation.open()
                    }
                }
            }
        }
    }

    ChangeDialog {
        id: creation

        property var chosen: []

        title: qsTr("A new key for %1").arg(Account.cluster)
        verb: qsTr("Make the key")
        complete: name.text.trim() !== "" && chosen.length > 0
        request: ({ method: "POST", path: "/api/console/keys", body: { name: name.text.trim(), scopes: chosen } })
        onAboutToShow: {
            name.clear()
            chosen = []
            name.forceActiveFocus()
        }
        onMade: reply => {
            table.list.reorder()
            receipt.key = reply.key
            receipt.open()
        }

        Labelled {
            label: qsTr("Name")
            help: qsTr("Its messages and audit records carry this name.")

            TextField {
                id: name
                Layout.fillWidth: true
                objectName: "keyName"
                label: qsTr("Name")
                placeholderText: qsTr("Such as checkout")
                maximumLength: 100
                onAccepted: creation.submit()
            }
        }
        Labelled {
            label: qsTr("Scopes")

            Repeater {
                model: root.scopes

                CheckBox {
                    required property var modelData

                    Layout.fillWidth: true
                    objectName: "scope:" + modelData.value
                    text: modelData.label
                    checked: creation.chosen.includes(modelData.value)
                    onToggled: creation.chosen = creation.chosen.filter(scope => scope !== modelData.value).concat(checked ? [modelData.value] : [])
                }
            }
        }
    }
    Dialog {
        id: receipt

        property string key

        width: 500
        title: qsTr("The key %1 is ready").arg(name.text.trim())
        closePolicy: Popup.NoAutoClose
        onClosed: key = ""

        Notice { text: qsTr("Copy it now. The gateway keeps only its hash, so it is never shown again.") }
        CodeBlock {
            objectName: "newKey"
            text: receipt.key
        }

        buttons: [
            Button {
                text: qsTr("Done")
                onClicked: receipt.close()
            },
            CopyButton {
                kind: "primary"
                text: qsTr("Copy the key")
                value: receipt.key
            }
        ]
    }
    ChangeDialog {
        id: revocation

        property var key: ({ name: "" })

        title: qsTr("Revoke the key %1?").arg(key.name)
        verb: qsTr("Revoke the key")
        destructive: true
        complete: typed.text === key.name
        request: ({ method: "DELETE", path: "/api/console/keys/" + key.id })
        onAboutToShow: {
            typed.clear()
            typed.forceActiveFocus()
        }
        onMade: Navigator.announce(qsTr("Revoked %1").arg(key.name))

        Paragraph {
            text: qsTr("Programs that use it lose access to %1 at once. This cannot be undone.").arg(Account.cluster) + " "
                + (revocation.key.last_used_at ? qsTr("It was last used %1.").arg(Format.ago(revocation.key.last_used_at)) : qsTr("No use of it is on record."))
        }
        TextField {
            id: typed
            Layout.fillWidth: true
            objectName: "confirmName"
            placeholderText: qsTr("Type %1 to confirm").arg(revocation.key.name)
            onAccepted: revocation.submit()
        }
    }
}
