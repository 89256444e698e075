import QtQuick
import QtQuick.Layouts
import Laneway
import "../controls"
import "../theme"

// The one thing most likely to mend the session's problem.
Button {
    id: root

    readonly property string problem: Session.problem?.kind ?? ""

    visible: text !== "" && Cells.current !== "" && (Cells.current !== "local" || problem === "token")
    text: {
        switch (problem) {
        case "token": return qsTr("Enter a token…")
        case "signIn": return qsTr("Sign in…")
        case "cluster": return Account.user ? qsTr("Sign out") : ""
        case "suspended": return Account.user ? qsTr("Open Account") : qsTr("Sign in…")
        case "certificate": return qsTr("Give it a CA…")
        case "proxy": return qsTr("Change the proxy…")
        case "address":
        case "noOpsApi": return qsTr("Change the address…")
        case "version": return qsTr("Open its web console")
        default: return ""
        }
    }
    onClicked: {
        if (problem === "token")
            dialog.open()
        else if (problem === "cluster")
            Account.signOut()
        else if (problem === "suspended" && Account.user)
            Navigator.go("/account")
        else if (problem === "signIn" || problem === "suspended")
            Account.signInWanted()
        else if (problem === "version")
            Qt.openUrlExternally(Session.url)
        else
            Navigator.open("/cells", { edit: Cells.current })
    }

    Dialog {
        id: dialog

        function use() {
            const typed = token.text
            close()
            Cells.setToken(Cells.current, typed)
        }

        title: qsTr("A token for %1").arg(Session.cellName)
        onOpened: token.forceActiveFocus()
        onAboutToHide: token.clear()

        Labelled {
            label: qsTr("Token")
            help: Array.of("link", "local").includes(Cells.current) ? qsTr("It is kept only until you quit.")
                                                                    : qsTr("It goes to the system's keychain, never to a file.")

            TextField {
                id: token
                Layout.fillWidth: true
                objectName: "token"
                label: qsTr("Token")
                echoMode: TextInput.Password
                onAccepted: if (text) dialog.use()
            }
        }

        buttons: [
            Button {
                text: qsTr("Cancel")
                onClicked: dialog.close()
            },
            Button {
                kind: "primary"
                text: qsTr("Use this token")
                enabled: token.text !== ""
                onClicked: dialog.use()
            }
        ]
    }
}
