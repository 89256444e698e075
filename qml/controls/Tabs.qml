import QtQuick
import QtQuick.Layouts
import QtQuick.Templates as T
import "../theme"

// Like Choice, for the parts of a page. Further children stand at the right.
Item {
    id: root

    // Each has a `value`, a `label` and perhaps a `count`.
    property var tabs: []
    property string value
    default property alias extras: row.data

    signal chosen(value: string)

    Layout.fillWidth: true
    implicitHeight: 38

    Divider {
        width: parent.width
        anchors.bottom: parent.bottom
    }
    RowLayout {
        id: row
        anchors.fill: parent
        spacing: Theme.gapSmall

        Repeater {
            model: root.tabs.length

            T.AbstractButton {
                id: tab

                required property int index
                readonly property var entry: root.tabs[index] ?? {}

                Layout.fillHeight: true
                implicitWidth: implicitContentWidth + 16
                horizontalPadding: 8
                text: entry.label ?? ""
                checked: entry.value === root.value
                hoverEnabled: true
                focusPolicy: Qt.TabFocus
                objectName: "tab:" + entry.value
                Accessible.role: Accessible.PageTab
                Accessible.name: text
                Keys.onReturnPressed: clicked()
                onClicked: root.chosen(entry.value)

                contentItem: RowLayout {
                    spacing: Theme.gapSmall

                    Label {
                        text: tab.text
                        tone: tab.checked || tab.hovered ? "" : "muted"
                        font.weight: Font.Medium
                    }
                    Label {
                        visible: Format.isKnown(tab.entry.count)
                        text: Format.compact(tab.entry.count, 2)
                        tone: "muted"
                        small: true
                    }
                }

                Rectangle {
                    anchors.bottom: parent.bottom
                    width: parent.width
                    height: 2
                    visible: tab.checked
                    color: Theme.accent
                }
                FocusRing {
                    anchors.margins: 2
                    visible: tab.visualFocus
                }
            }
        }
        Spacer {}
    }
}
