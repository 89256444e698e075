import QtQuick
import "../controls"
import "../theme"

// The cluster that the console acts on, among those of the user.
Select {
    choices: Account.clusters.map(cluster => ({ value: cluster.slug, label: cluster.slug }))
    value: Account.cluster
    iconName: "cell"
    enabled: Account.clusters.length > 0
    text: enabled && !Account.role ? qsTr("Choose a cluster") : Account.cluster ? qsTr("Cluster: %1").arg(Account.cluster) : qsTr("No cluster")
    onChosen: slug => {
        pause.slug = slug
        pause.restart()
    }

    // Switching empties the menu, which cannot go while it is handling the click.
    Timer {
        id: pause

        property string slug

        interval: 0
        onTriggered: Account.switchTo(slug)
    }
}
