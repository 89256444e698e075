import QtQuick
import QtQuick.Layouts
import Laneway
import "../../controls"

Panel {
    id: root

    readonly property var options: LocalBroker.options
    property bool usesOwn: false
    property var refusal: ({})

    function errorOf(field: string): string {
        return refusal.field === field ? refusal.error : ""
    }

    function load() {
        port.text = options.port
        containers.checked = options.containers
        database.text = options.databaseUrl
        password.clear()
        usesOwn = options.databaseUrl !== ""
        refusal = {}
    }

    function apply() {
        refusal = usesOwn && database.text.trim() === ""
                ? { field: "databaseUrl", error: qsTr("Enter the database's URL.") }
                : LocalBroker.apply({ port: port.text, containers: containers.checked, databaseUrl: usesOwn ? database.text : "", password: password.text })
        if (!refusal.error)
            closed()
    }

    title: qsTr("Settings")
    subtitle: qsTr("They are remembered for the next start.")
    onOpenChanged: if (open) load()

    Labelled {
        label: qsTr("Port")
        help: qsTr("0 picks a free one at each start.")
        error: root.errorOf("port")

        TextField {
            id: port
            objectName: "port"
            label: qsTr("Port")
            invalid: root.errorOf("port") !== ""
            onAccepted: root.apply()
        }
    }
    Labelled {
        label: qsTr("Who may connect")
        help: root.options.addressIsGiven ? qsTr("The command line or the environment sets the address.")
                                          : qsTr("Other machines are refused either way.")

        CheckBox {
            id: containers
            Layout.fillWidth: true
            enabled: !root.options.addressIsGiven
            text: qsTr("Also containers on this machine")
        }
    }
    Labelled {
        label: qsTr("Database")
        help: root.options.databaseIsGiven ? qsTr("The command line or the environment names %1.").arg(root.options.home)
            : root.usesOwn ? qsTr("Laneway adds a schema named laneway to it.") : qsTr("Laneway runs a PostgreSQL just for this broker.")

        Choice {
            visible: !root.options.databaseIsGiven
            choices: [{ value: false, label: qsTr("Private") }, { value: true, label: qsTr("My own PostgreSQL") }]
            value: root.usesOwn
            onChosen: value => root.usesOwn = value
        }
    }
    Labelled {
        visible: root.usesOwn
        label: qsTr("Database URL")
        error: root.errorOf("databaseUrl")

        TextField {
            id: database
            Layout.fillWidth: true
            objectName: "databaseUrl"
            label: qsTr("Database URL")
            placeholderText: "postgres://me@localhost:5432/app"
            mono: true
            invalid: root.errorOf("databaseUrl") !== ""
            onAccepted: root.apply()
        }
    }
    Labelled {
        visible: root.usesOwn
        label: qsTr("Password")
        help: qsTr("It goes to the system's keychain, as does one in the URL.")

        TextField {
            id: password
            Layout.fillWidth: true
            objectName: "password"
            label: qsTr("Password")
            placeholderText: root.options.hasPassword && database.text === root.options.databaseUrl ? qsTr("Unchanged") : ""
            echoMode: TextInput.Password
            onAccepted: root.apply()
        }
    }

    footer: Button {
        Layout.fillWidth: true
        objectName: "applySettings"
        kind: "primary"
        text: LocalBroker.state === LocalBroker.Running ? qsTr("Save and restart the broker") : qsTr("Save and start the broker")
        onClicked: root.apply()
    }
}
