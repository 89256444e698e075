import QtQuick
import QtQuick.Layouts
import QtQuick.Templates as T
import Laneway
import "../theme"
import "../controls"

// Ctrl+K: jumps to a screen, a pasted link, or whatever the broker finds by name or id.
Popup {
    id: root

    // The sidebar's.
    property var sections: []
    readonly property string text: field.text.trim()
    property string asked
    readonly property var results: {
        const link = Navigator.placeIn(text)
        const cluster = Account.signedIn ? /^[^#]*\?cluster=([\w-]+)#/.exec(text)?.[1] : ""
        if (link)
            return [{ kind: "link", title: cluster ? qsTr("Open this link in the cluster %1").arg(cluster) : qsTr("Open this link"), detail: link, place: link, cluster }]
        const screens = sections.filter(section => section.label.toLowerCase().startsWith(text.toLowerCase()))
            .map(section => ({ icon: section.path.slice(1), title: section.label, place: section.path }))
        if (!text)
            return screens
        const found = asked === text ? search.data?.items ?? [] : []
        const everything = { icon: "search", title: qsTr("Search everything for “%1”").arg(text), place: Navigator.placeOf("/search", { q: text }) }
        return [...screens, ...found.slice(0, 8), everything]
    }

    function follow(index: int) {
        const result = results[index]
        close()
        if (result?.cluster)
            Account.switchTo(result.cluster)
        if (result)
            Navigator.go(result.place)
    }

    parent: T.Overlay.overlay
    x: Math.round((parent.width - width) / 2)
    y: 70
    width: 620
    padding: 8
    modal: true
    focus: true
    onAboutToShow: {
        field.text = ""
        asked = ""
        field.forceActiveFocus()
    }

    Resource {
        id: search
        path: root.visible && root.asked ? "search" : ""
        query: ({ q: root.asked })
        interval: 0
    }
    Timer {
        id: pause
        interval: 120
        onTriggered: root.asked = root.text
    }

    contentItem: ColumnLayout {
        objectName: "finder"
        spacing: Theme.gapSmall

        TextField {
            id: field
            Layout.fillWidth: true
            implicitHeight: 38
            iconName: "search"
            placeholderText: qsTr("A partition, queue, group, transaction id, message id or link")
            onTextEdited: pause.restart()
            onAccepted: root.follow(list.currentIndex)
            Keys.onDownPressed: list.incrementCurrentIndex()
            Keys.onUpPressed: list.decrementCurrentIndex()
        }
        ListView {
            id: list
            Layout.fillWidth: true
            implicitHeight: count * Theme.row
            model: root.results
            interactive: false
            keyNavigationWraps: true

            delegate: MenuItem {
                id: item

                required property var modelData
                required property int index

                width: list.width
                height: Theme.row
                rightPadding: 10
                text: modelData.title
                highlighted: ListView.isCurrentItem
                focusPolicy: Qt.NoFocus
                contentItem: SearchResult { result: item.modelData }
                onClicked: root.follow(index)
            }
        }
    }
}
