import QtQuick
import QtQuick.Layouts
import Laneway
import "../controls"
import "../theme"

// Gets a token from the open gateway, by a password or through the browser, or takes an API key.
Dialog {
    id: root

    // "password", "browser" or "key".
    property string way: "password"
    // The reply of /auth/device, while its code is awaited.
    property var device: null
    property bool busy: false
    property string error
    // Tells the replies of an abandoned attempt from those of this one.
    property int attempt: 0
    readonly property string providers: Array.of(Account.methods.google ? "Google" : "", Account.methods.github ? "GitHub" : "")
        .filter(name => name).join(qsTr(" or "))
    readonly property bool complete: way === "key" ? key.text.trim() !== "" : email.text.trim() !== "" && password.text !== ""
    readonly property string memory: "email/" + Cells.current

    function choose(next: string) {
        ++attempt
        way = next
        device = null
        busy = false
        error = ""
        password.clear()
        key.clear()
        const first = next === "key" ? key : email.text ? password : email
        first.forceActiveFocus()
    }

    function post(path: string, body: var, done: var) {
        const mine = attempt
        busy = true
        Session.call(contentItem, "POST", path, {}, body, reply => {
            if (mine !== attempt)
                return
            busy = false
            done(reply)
        })
    }

    function use(token: string) {
        close()
        Cells.setToken(Cells.current, token)
    }

    function submit() {
        if (!complete || busy)
            return
        error = ""
        if (way === "key") {
            use(key.text)
            return
        }
        post("/auth/login", { email: email.text.trim(), password: password.text }, reply => {
            if (reply.ok) {
                Preferences.remember(memory, email.text.trim())
                use(reply.data.token)
            } else {
                error = Format.sentence(reply.error)
                password.selectAll()
                password.forceActiveFocus()
            }
        })
    }

    function openBrowser() {
        Qt.openUrlExternally(page.text)
    }

    function beginInBrowser() {
        post("/auth/device", {}, reply => {
            if (!reply.ok) {
                error = Format.sentence(reply.error)
                return
            }
            choose("browser")
            device = reply.data
            openBrowser()
        })
    }

    // Any failure but the code's end may pass, so it asks again.
    function claim() {
        post("/auth/device/token", { device_code: device.device_code }, reply => {
            if (reply.data?.token) {
                use(reply.data.token)
            } else if (reply.status === 404) {
                choose("password")
                error = qsTr("The code has expired. Start again for a new one.")
            } else {
                error = Format.sentence(reply.error)
            }
        })
    }

    title: qsTr("Sign in to %1").arg(Session.cellName)
    closePolicy: Popup.CloseOnEscape
    onAboutToShow: {
        email.text = Preferences.recall(memory, "")
        choose("password")
    }
    onAboutToHide: choose("password")

    Connections {
        target: Account

        function onSignInWanted() { root.open() }
    }
    Connections {
        target: Session

        function onEpochChanged() { root.close() }
    }
    Timer {
        interval: 1000 * Math.max(1, root.device?.interval ?? 2)
        running: !!root.device && !root.busy
        onTriggered: root.claim()
    }

    Label {
        Layout.fillWidth: true
        Layout.topMargin: -8
        text: Session.url
        tone: "muted"
    }
    Notice {
        visible: Session.url.startsWith("http:") && !/^http:\/\/(127(\.\d+){3}|\[::1\]|([\w-]+\.)*localhost)([:\/]|$)/.test(Session.url)
        text: qsTr("This address is not https, so what you send can be read on its way.")
    }
    Labelled {
        visible: root.way === "password"
        label: qsTr("E-mail address")

        TextField {
            id: email
            Layout.fillWidth: true
            objectName: "email"
            label: qsTr("E-mail address")
            onAccepted: password.forceActiveFocus()
        }
    }
    Labelled {
        visible: root.way === "password"
        label: qsTr("Password")

        TextField {
            id: password
            Layout.fillWidth: true
            objectName: "password"
            label: qsTr("Password")
            echoMode: TextInput.Password
            onAccepted: root.submit()
        }
    }
    Labelled {
        visible: root.way === "key"
        label: qsTr("API key")
        help: qsTr("It needs the scope read or admin. A key opens its own cluster only, without usage, keys or members.")

        TextField {
            id: key
            Layout.fillWidth: true
            objectName: "apiKey"
            label: qsTr("API key")
            placeholderText: "qk_live_…"
            echoMode: TextInput.Password
            onAccepted: root.submit()
        }
    }
    ColumnLayout {
        visible: root.way === "browser"
        spacing: Theme.gap

        Paragraph { text: qsTr("Sign in on the page that has opened in your browser, and enter this code there.") }
        RowLayout {
            Layout.alignment: Qt.AlignHCenter

            Label {
                objectName: "userCode"
                text: root.device?.user_code ?? ""
                mono: true
                strong: true
                font.pixelSize: Theme.textFigure
            }
            CopyButton { value: root.device?.user_code ?? "" }
        }
        CodeBlock {
            id: page
            text: Session.url + "/auth/device"
        }
        Status {
            label: qsTr("Waiting for the code to be entered")
            tone: "info"
        }
    }
    Paragraph {
        objectName: "refusal"
        text: root.error
        tone: "critical"
        Accessible.role: Accessible.AlertMessage
    }
    Button {
        Layout.fillWidth: true
        visible: root.way !== "browser"
        objectName: "signIn"
        kind: "primary"
        text: root.way === "key" ? qsTr("Use this key") : root.busy ? qsTr("Signing in…") : qsTr("Sign in")
        enabled: root.complete && !root.busy
        onClicked: root.submit()
    }
    Button {
        Layout.fillWidth: true
        visible: root.way === "password" && !!Account.methods.device
        objectName: "throughBrowser"
        text: root.providers ? qsTr("Sign in with %1…").arg(root.providers) : qsTr("Sign in through the browser…")
        enabled: !root.busy
        onClicked: root.beginInBrowser()
    }
    Paragraph {
        text: Cells.current === "link" ? qsTr("This cell is not saved, so you stay signed in only until you quit.")
            : root.way === "key" ? qsTr("The key goes to the system's keychain, never to a file.")
            : qsTr("The session's token goes to the system's keychain. Your password is not kept.")
        tone: "muted"
        small: true
    }

    buttons: [
        Button {
            kind: "quiet"
            text: root.way === "password" ? qsTr("Use an API key") : qsTr("Use a password")
            onClicked: root.choose(root.way === "password" ? "key" : "password")
        },
        Button {
            visible: root.way === "browser"
            text: qsTr("Open the page again")
            onClicked: root.openBrowser()
        },
        Button {
            text: qsTr("Cancel")
            onClicked: root.close()
        }
    ]
}
