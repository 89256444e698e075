import QtQuick
import QtQuick.Layouts
import Laneway
import "../theme"

// The place's `from` and `to`. They are kept as instants, so a link means the same to everyone.
Button {
    id: root

    property string from
    property string to
    readonly property bool complete: Array.of(fromField, toField).every(
        field => field.text.trim() === "" || (field.time !== "" && field.settled === field.text.trim()))

    // A link that was written by hand may hold words, which the broker reads.
    function shown(time: string, format: var): string {
        return /^\d{4}-\d\d-\d\dT.*Z$/.test(time) && !isNaN(Format.secondsSince(time)) ? format(time) : time
    }

    function apply(start: string, end: string) {
        Navigator.amend({ from: start, to: end })
        popup.close()
    }

    objectName: "timeFilter"
    checked: from !== "" || to !== ""
    text: from && to ? qsTr("%1 to %2").arg(shown(from, Format.time)).arg(shown(to, Format.time))
        : from ? qsTr("From %1").arg(shown(from, Format.time))
        : to ? qsTr("Before %1").arg(shown(to, Format.time)) : qsTr("Time: any")
    rightPadding: 28
    Layout.fillWidth: checked
    Layout.maximumWidth: implicitWidth
    onClicked: {
        fromField.text = shown(from, Format.fullTime)
        toField.text = shown(to, Format.fullTime)
        popup.open()
    }

    Icon {
        x: root.width - width - 8
        anchors.verticalCenter: parent.verticalCenter
        name: "chevron-down"
        size: 14
    }
    Popup {
        id: popup
        y: root.height + 4
        width: 330
        padding: 14
        focus: true

        contentItem: ColumnLayout {
            objectName: "timeSpan"
            spacing: 8

            Choice {
                Layout.fillWidth: true
                choices: [{ value: 900, label: qsTr("Last 15 min") }, { value: 3600, label: qsTr("Last hour") },
                          { value: 86400, label: qsTr("Last 24 h") }]
                onChosen: seconds => root.apply(new Date(Date.now() - seconds * 1000).toISOString(), "")
            }
            Label {
                text: qsTr("From")
                tone: "muted"
            }
            TimeField {
                id: fromField
                label: qsTr("From this time")
                placeholderText: qsTr("02:10, or 20 min ago")
            }
            Label {
                text: qsTr("To")
                tone: "muted"
            }
            TimeField {
                id: toField
                label: qsTr("To this time")
                placeholderText: qsTr("now")
            }
            Buttons {
                Layout.topMargin: 4

                Button {
                    kind: "primary"
                    text: qsTr("Apply")
                    enabled: root.complete
                    onClicked: root.apply(fromField.text.trim() && fromField.time, toField.text.trim() && toField.time)
                }
                Button {
                    text: qsTr("Any time")
                    onClicked: root.apply("", "")
                }
            }
        }
    }
}
