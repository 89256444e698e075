import Qt.labs.platform as Platform
import QtQuick
import QtQuick.Layouts
import QtQuick.Templates as T
import Laneway
import "../../controls"
import "../../theme"

Panel {
    id: root

    // A cell's id, "new", or empty while it is closed.
    property string cellId
    property var cell: ({})
    property string color
    property bool forgetsToken: false
    property var refusal: ({})
    readonly property var colors: [
        { value: "", label: qsTr("No colour") },
        { value: "#d93636", label: qsTr("Red") },
        { value: "#e08a12", label: qsTr("Orange") },
        { value: "#2a9d5c", label: qsTr("Green") },
        { value: "#1aa3b0", label: qsTr("Teal") },
        { value: "#3b78e7", label: qsTr("Blue") },
        { value: "#9257d9", label: qsTr("Purple") }
    ]

    function errorOf(field: string): string {
        return (refusal.field ?? "") === field ? refusal.error ?? "" : ""
    }

    function load() {
        cell = Array.from(Cells.all).find(entry => entry.id === cellId && entry.id !== "local") ?? {}
        name.text = cell.name ?? ""
        addresses.text = Array.from(cell.addresses ?? []).join(", ")
        token.clear()
        prefix.text = cell.pathPrefix ?? ""
        proxy.text = cell.proxy ?? ""
        authority.text = cell.caFile ?? ""
        production.checked = cell.production ?? false
        color = cell.color ?? ""
        forgetsToken = false
        refusal = {}
        if (cellId)
            name.forceActiveFocus()
    }

    function save() {
        const form = {
            id: cell.id ?? "", name: name.text, color, pathPrefix: prefix.text, proxy: proxy.text, caFile: authority.text,
            addresses: addresses.text.split(/[\s,]+/).filter(part => part), production: production.checked
        }
        // Another address may name another cluster.
        const latest = Array.from(Cells.all).find(entry => entry.id === cell.id)
        if (latest && Array.from(latest.addresses).some(address => form.addresses.includes(address)))
            form.cluster = latest.cluster
        if (token.text || forgetsToken)
            form.token = token.text
        refusal = Cells.save(form)
        if (!refusal.error) {
            token.clear()
            closed()
        }
    }

    open: cellId !== ""
    objectName: "profile"
    title: cell.saved ? cell.name : qsTr("Add a cell")
    onCellIdChanged: load()

    Labelled {
        label: qsTr("Name")
        error: root.errorOf("name")

        TextField {
            id: name
            Layout.fillWidth: true
            objectName: "name"
            label: qsTr("Name")
            placeholderText: qsTr("Staging")
            invalid: root.errorOf("name") !== ""
            onAccepted: root.save()
        }
    }
    Labelled {
        label: qsTr("Addresses")
        help: qsTr("A gateway, or the cell's brokers. Separate several with commas; the console fails over between them.")
        error: root.errorOf("addresses")

        TextField {
            id: addresses
            Layout.fillWidth: true
            objectName: "addresses"
            label: qsTr("Addresses")
            placeholderText: "https://broker.example.com:6632"
            mono: true
            invalid: root.errorOf("addresses") !== ""
            onAccepted: root.save()
        }
    }
    Labelled {
        label: qsTr("Token")
        help: qsTr("It goes to the system's keychain, never to a file. For a gateway, give an API key, or leave it empty and sign in.")

        RowLayout {
            TextField {
                id: token
                Layout.fillWidth: true
                objectName: "token"
                label: qsTr("Token")
                placeholderText: root.cell.hasToken && !root.forgetsToken ? qsTr("Unchanged") : qsTr("None")
                echoMode: TextInput.Password
                onAccepted: root.save()
            }
            Button {
                visible: !!root.cell.hasToken && !root.forgetsToken
                text: qsTr("Forget it")
                onClicked: root.forgetsToken = true
            }
        }
    }
    Labelled {
        label: qsTr("Colour")
        error: root.errorOf("color")

        Row {
            spacing: 8

            Repeater {
                model: root.colors

                T.AbstractButton {
                    id: swatch

                    required property var modelData
                    readonly property bool chosen: modelData.value === root.color

                    width: 26
                    height: 26
                    focusPolicy: Qt.TabFocus
                    Accessible.role: Accessible.RadioButton
                    Accessible.name: modelData.label
                    Accessible.checked: chosen
                    onClicked: root.color = modelData.value

                    background: Rectangle {
                        radius: Theme.radius
                        color: swatch.modelData.value || Theme.surface
                        border.color: swatch.modelData.value || Theme.controlBorder

                        Icon {
                            anchors.centerIn: parent
                            visible: swatch.chosen
                            name: "check"
                            color: swatch.modelData.value ? "#ffffff" : Theme.muted
                        }
                        FocusRing { visible: swatch.visualFocus }
                    }
                }
            }
        }
    }
    CheckBox {
        id: production
        Layout.fillWidth: true
        Layout.topMargin: 4
        objectName: "production"
        text: qsTr("Production: open read-only, and lock again 15 minutes after unlocking")
    }
    Divider {}
    Labelled {
        label: qsTr("Path prefix")
        error: root.errorOf("pathPrefix")

        TextField {
            id: prefix
            Layout.fillWidth: true
            objectName: "pathPrefix"
            label: qsTr("Path prefix")
            placeholderText: qsTr("None, or such as /laneway")
            mono: true
            invalid: root.errorOf("pathPrefix") !== ""
            onAccepted: root.save()
        }
    }
    Labelled {
        label: qsTr("Proxy")
        error: root.errorOf("proxy")

        TextField {
            id: proxy
            Layout.fillWidth: true
            objectName: "proxy"
            label: qsTr("Proxy")
            placeholderText: qsTr("None, or such as socks5://localhost:1080")
            mono: true
            invalid: root.errorOf("proxy") !== ""
            onAccepted: root.save()
        }
    }
    Labelled {
        label: qsTr("Private CA")
        error: root.errorOf("caFile")

        RowLayout {
            TextField {
                id: authority
                Layout.fillWidth: true
                objectName: "caFile"
                label: qsTr("Private CA")
                placeholderText: qsTr("None, or a PEM file")
                mono: true
                invalid: root.errorOf("caFile") !== ""
                onAccepted: root.save()
            }
            Button {
                text: qsTr("Choose…")
                onClicked: picker.open()
            }
        }
    }

    Platform.FileDialog {
        id: picker
        title: qsTr("Private CA")
        nameFilters: [qsTr("Certificates (*.pem *.crt *.cer)"), qsTr("All files (*)")]
        onAccepted: authority.text = decodeURIComponent(String(file).replace(/^file:\/\//, ""))
    }

    Dialog {
        id: removal
        title: qsTr("Remove %1?").arg(root.cell.name ?? "")

        Paragraph { text: qsTr("The console forgets its profile and its token. Nothing changes in the cell itself.") }

        buttons: [
            Button {
                text: qsTr("Cancel")
                onClicked: removal.close()
            },
            Button {
                kind: "danger"
                text: qsTr("Remove the profile")
                onClicked: {
                    removal.close()
                    root.refusal = { error: Cells.remove(root.cell.id) }
                    if (!root.refusal.error)
                        root.closed()
                }
            }
        ]
    }

    footer: [
        Paragraph {
            text: root.errorOf("")
            tone: "critical"
        },
        RowLayout {
            spacing: 8

            Button {
                Layout.fillWidth: true
                kind: "primary"
                text: qsTr("Save")
                onClicked: root.save()
            }
            Button {
                visible: !!root.cell.id
                text: qsTr("Remove…")
                onClicked: removal.open()
            }
        }
    ]
}
