pragma Singleton
import QtQuick
import Laneway

// What the open cell's gateway says of the user and their cluster. Without a gateway it is all empty.
QtObject {
    id: root

    // The last address that proved to be a gateway, and its ways to sign in.
    property var known: ({})
    // A session has no address for a moment while it changes its token or cluster.
    readonly property bool isGateway: Session.url ? known.url === Session.url : known.cell === Cells.current
    readonly property var methods: isGateway ? known.methods : ({})
    readonly property bool signedIn: isGateway && Session.credential === "token" && Session.problem?.kind !== "signIn"
    // The replies of /auth/me and /api/console/overview. An API key gets neither.
    readonly property var user: signedIn ? userFeed.data : null
    readonly property var overview: user?.cluster ? overviewFeed.data : null
    readonly property var clusters: user?.clusters ?? []
    readonly property string cluster: Session.cluster || (user?.cluster ?? "")
    readonly property string role: user?.role ?? ""
    // Whether the console sees one cluster of a cell that others share.
    readonly property bool isTenant: Session.me?.seesCell === false
    // A member cannot unlock what their role lacks, so its controls are left out.
    readonly property bool hidesWrites: isTenant && !Session.me?.canWrite
    // Why pushes are blocked; empty if they are not, or if everything is.
    readonly property string pushBlock: {
        if (overview?.status === "suspended")
            return ""
        if (overview?.status === "push_blocked")
            return qsTr("An operator of the gateway has blocked them.")
        if (overview?.push_block === "storage")
            return qsTr("The cluster stores %1, and its plan allows %2. They resume at %3, so purge a queue or shorten its retention.")
                .arg(Format.binaryBytes(overview.storage.retained_bytes)).arg(Format.binaryBytes(overview.storage.max_retained_bytes))
                .arg(Format.binaryBytes(0.9 * overview.storage.max_retained_bytes))
        if (overview?.push_block === "monthly_quota")
            return qsTr("The cluster has used %1 this month, and its plan allows %2. They resume next month, or with a larger plan.")
                .arg(Format.count(overview.usage.msgs, qsTr("%1 message"), qsTr("%1 messages"))).arg(Format.number(overview.plan.monthly_msgs_quota))
        return ""
    }

    readonly property Resource probe: Resource {
        path: Session.problem?.gateway || Session.me?.authentication ? "/auth/methods" : ""
        interval: 0
        onDataChanged: if (data?.password !== undefined) root.known = { cell: Cells.current, url: Session.url, methods: data }
    }
    readonly property Resource userFeed: Resource {
        path: root.signedIn ? "/auth/me" : ""
        interval: 10000
    }
    readonly property Resource overviewFeed: Resource {
        path: root.user?.cluster ? "/api/console/overview" : ""
        interval: 5000
    }
    // The profile keeps the first cluster, so that losing it never opens another unasked.
    readonly property Timer firstPick: Timer {
        interval: 0
        onTriggered: if (!Session.cluster && root.clusters.length > 0) Cells.setCluster(Cells.current, root.cluster || root.clusters[0].slug)
    }

    signal signInWanted

    function switchTo(slug: string) {
        if (slug === cluster)
            return
        Cells.setCluster(Cells.current, slug)
        // A place with parameters names things of the last cluster.
        if (Navigator.place !== Navigator.path && Navigator.path !== "/account")
            Navigator.go("/overview")
    }

    function signOut() {
        const cell = Cells.current
        Session.call(root, "POST", "/auth/logout", {}, {}, reply => {
            if (!reply.ok)
                Navigator.announce(qsTr("The token is forgotten here, but the gateway did not end its session: %1").arg(reply.error))
            Cells.setToken(cell, "")
        })
    }

    onUserChanged: firstPick.restart()
}
