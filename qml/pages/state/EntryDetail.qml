import QtQuick
import QtQuick.Layouts
import Laneway
import "../../controls"
import "../../theme"

// One key/value entry in full.
ColumnLayout {
    id: root

    // Its namespace.
    property string space
    // Empty for none.
    property string key
    readonly property var target: ({ namespace: space, key })
    readonly property var entry: resource.notFound ? null : resource.data

    // An edit keeps the entry's expiry, unless that is changed in the form.
    function edit() {
        const expiry = entry.expiresAt ? { ttlSeconds: Math.max(1, Math.round(-Format.secondsSince(entry.expiresAt))) } : {}
        Actions.open(Object.assign({ action: "putKv", value: entry.value }, target, expiry))
    }

    visible: key !== ""
    objectName: "entry"

    Resource {
        id: resource
        path: root.key ? "kv-entry" : ""
        query: root.target
        interval: 0
    }

    Placeholder {
        Layout.fillWidth: true
        visible: !root.entry
        feed: resource
        iconName: ""
    }
    ColumnLayout {
        visible: !!root.entry
        spacing: 6

        Fact {
            label: qsTr("Namespace")
            value: root.space
        }
        Fact {
            label: qsTr("Version")
            value: Format.number(root.entry?.version)
        }
        Fact {
            label: qsTr("Updated")
            value: Format.time(root.entry?.updatedAt)
        }
        Fact {
            label: qsTr("Expires")
            value: root.entry?.expiresAt ? Format.time(root.entry.expiresAt) : qsTr("Never")
        }
        PayloadView {
            Layout.topMargin: 6
            text: root.entry?.value ?? ""
        }
        Buttons {
            Layout.topMargin: 4

            Button {
                text: qsTr("Edit…")
                whyNot: Session.whyNot
                onClicked: root.edit()
            }
            ActionButton {
                text: qsTr("Delete…")
                request: Object.assign({ action: "deleteKv" }, root.target)
            }
            Button {
                text: qsTr("Copy")
                onClicked: Native.copy(root.entry.value)
            }
        }
    }
}
