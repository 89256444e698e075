import QtQuick
import QtQuick.Layouts
import Laneway
import "../controls"
import "../theme"
import "account"

Page {
    id: root

    readonly property var overview: Account.overview
    readonly property bool manages: overview?.role === "admin"
    readonly property string tab: manages && Array.of("keys", "members", "changes").includes(params.tab) ? params.tab : "usage"
    readonly property bool hasKey: Account.isGateway && Session.credential === "key"

    title: qsTr("Account")
    subtitle: Account.user?.email ?? ""
    feed: Account.overviewFeed
    fills: tab !== "usage"
    // The gateway answers for a cluster that is suspended, or whose cell is away.
    needsCell: !overview
    verdict: !overview ? null
           : overview.status === "suspended" ? { label: qsTr("%1 is suspended").arg(overview.slug), tone: "critical", detail: qsTr("Ask the gateway's operator.") }
           : { label: qsTr("%1 is on the %2 plan. Your role there is %3.").arg(overview.slug).arg(overview.plan.code).arg(overview.role), tone: "muted" }

    actions: [
        Button {
            visible: !!Account.user?.has_password
            text: qsTr("Change password…")
            tip: qsTr("Opens in your browser")
            onClicked: Qt.openUrlExternally(Session.url + "/auth/password")
        },
        Button {
            visible: Account.signedIn || root.hasKey
            text: root.hasKey ? qsTr("Forget the key") : qsTr("Sign out")
            onClicked: root.hasKey ? Cells.setToken(Cells.current, "") : Account.signOut()
        }
    ]

    Tabs {
        visible: root.manages
        tabs: [{ value: "usage", label: qsTr("Usage") }, { value: "keys", label: qsTr("Keys") },
               { value: "members", label: qsTr("Members") }, { value: "changes", label: qsTr("Changes") }]
        value: root.tab
        onChosen: tab => Navigator.open("/account", { tab: tab === "usage" ? "" : tab })
    }
    Usage {
        visible: !!root.overview && root.tab === "usage"
        hours: Array.of(6, 24).find(hours => hours + "h" === root.params.range) ?? 1
    }
    KeyList { visible: root.tab === "keys" }
    MemberList { visible: root.tab === "members" }
    ChangeList { visible: root.tab === "changes" }
    Placeholder {
        Layout.alignment: Qt.AlignHCenter
        Layout.fillWidth: false
        Layout.preferredWidth: 420
        Layout.topMargin: 100
        visible: !root.overview
        feed: !Account.signedIn ? null : Account.user ? Account.overviewFeed : Account.userFeed
        iconName: "account"
        title: root.hasKey ? qsTr("You are using an API key") : Account.isGateway ? qsTr("There is no account to show") : qsTr("This cell has no accounts")
        text: Account.isGateway ? qsTr("Usage, keys and members are for those who sign in and have a role on the cluster.")
                                : qsTr("Plans, keys and members belong to a gateway, and this is a broker.")

        Button {
            visible: root.hasKey
            kind: "primary"
            text: qsTr("Sign in…")
            onClicked: Account.signInWanted()
        }
    }
}
