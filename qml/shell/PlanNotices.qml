import QtQuick
import QtQuick.Layouts
import Laneway
import "../controls"
import "../theme"

// What a gateway holds back, above every page.
ColumnLayout {
    Layout.fillHeight: false
    visible: Account.pushBlock !== "" || Session.throttled
    spacing: Theme.gapSmall

    Notice {
        visible: Account.pushBlock !== ""
        objectName: "pushBlock"
        title: qsTr("Pushes are blocked")
        text: Account.pushBlock + " " + qsTr("Consuming goes on.")

        Button {
            visible: Navigator.place !== "/account"
            text: qsTr("See the usage")
            onClicked: Navigator.go("/account")
        }
    }
    Notice {
        visible: Session.throttled
        objectName: "throttled"
        tone: "info"
        title: qsTr("Refreshing less often")
        text: qsTr("The cluster is at its plan's request rate. The console waits its turn, and speeds up again by itself.")

        Button {
            visible: Account.isGateway && Session.credential === "key"
            text: qsTr("Sign in…")
            tip: qsTr("A key shares the rate with your workers. People who sign in have their own.")
            onClicked: Account.signInWanted()
        }
    }
}
