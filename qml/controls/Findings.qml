import QtQuick
import QtQuick.Layouts
import QtQuick.Templates as T
import Laneway
import "../theme"

// What needs attention, worst first, each with its cause and its fix.
Card {
    id: root

    property bool snoozed: false
    property bool showsAll: false
    readonly property alias list: findings
    readonly property int first: 4
    readonly property int more: (findings.reply?.total ?? findings.count) - (showsAll ? findings.count : first)

    objectName: "findings"
    title: qsTr("Findings")
    spacing: 4

    extras: [
        Choice {
            quiet: true
            choices: [{ value: false, label: qsTr("Open") }, { value: true, label: qsTr("With snoozed") }]
            value: root.snoozed
            onChosen: snoozed => Navigator.amend({ snoozed: snoozed || "" })
        },
        Button {
            implicitHeight: 24
            kind: "quiet"
            text: qsTr("Thresholds")
            onClicked: Navigator.amend({ thresholds: true })
        }
    ]

    PagedList {
        id: findings
        path: "findings"
        keys: ["id"]
        restless: true
        query: ({ snoozed: root.snoozed || "" })
        held: hover.hovered || rows.activeFocus || count > pageSize
    }

    Placeholder {
        Layout.fillWidth: true
        Layout.topMargin: 4
        Layout.bottomMargin: 10
        visible: findings.count === 0
        feed: findings
        iconName: "ok"
        title: qsTr("Nothing needs attention")
        text: qsTr("Lag, stuck partitions, dead letters and the database are being watched.")
    }
    FocusScope {
        id: rows
        Layout.fillWidth: true
        implicitHeight: column.implicitHeight

        HoverHandler { id: hover }
        Column {
            id: column
            width: parent.width

            Repeater {
                model: findings.model

                T.AbstractButton {
                    id: entry

                    required property int index
                    required property var row
                    required property bool gone
                    readonly property var finding: row ?? {}

                    width: column.width
                    implicitHeight: implicitContentHeight + 18
                    visible: root.showsAll || index < root.first
                    opacity: gone ? 0.4 : 1
                    objectName: "finding:" + finding.id
                    verticalPadding: 9
                    hoverEnabled: true
                    focusPolicy: Qt.TabFocus
                    Accessible.role: Accessible.Link
                    Accessible.name: Format.words(finding.severity ?? "") + ": " + finding.title
                    Keys.onReturnPressed: clicked()
                    onClicked: Navigator.go(finding.place)

                    background: Item {
                        Divider { width: parent.width }
                        Rectangle {
                            anchors.fill: parent
                            anchors.leftMargin: -8
                            anchors.rightMargin: -8
                            radius: Theme.radius
                            color: entry.hovered ? Theme.raised : "transparent"

                            FocusRing { visible: entry.visualFocus }
                        }
                    }

                    contentItem: RowLayout {
                        spacing: 10

                        Icon {
                            Layout.alignment: Qt.AlignTop
                            name: entry.finding.severity ?? ""
                            color: Theme.tone(name)
                            size: 18
                        }
                        ColumnLayout {
                            spacing: 3

                            Item {
                                Layout.fillWidth: true
                                implicitHeight: 18

                                Label {
                                    id: heading
                                    width: Math.min(implicitWidth, parent.width - since.width - 8)
                                    height: parent.height
                                    text: Format.oneLine(entry.finding.title)
                                    strong: true
                                }
                                Label {
                                    id: since
                                    x: heading.width + 8
                                    height: parent.height
                                    text: entry.finding.snoozedUntil ? qsTr("snoozed until %1").arg(Format.time(entry.finding.snoozedUntil))
                                        : entry.finding.since ? qsTr("began %1").arg(Format.ago(entry.finding.since)) : ""
                                    tone: "muted"
                                    small: true
                                }
                            }
                            Paragraph {
                                text: Format.oneLine(entry.finding.cause)
                                maximumLineCount: 2
                            }
                            Paragraph {
                                text: Format.oneLine(entry.finding.suggestion)
                                tone: "muted"
                                maximumLineCount: 2
                            }
                        }
                        ActionButton {
                            Layout.maximumWidth: root.width / 3
                            visible: !!entry.finding.fix
                            text: (entry.finding.fix?.label ?? "") + "…"
                            request: entry.finding.fix?.request
                        }
                        Button {
                            visible: !entry.finding.fix
                            focusPolicy: Qt.NoFocus
                            text: qsTr("Look into it")
                            onClicked: entry.clicked()
                        }
                        ActionButton {
                            kind: "quiet"
                            text: entry.finding.snoozedUntil ? qsTr("Wake") : qsTr("Snooze")
                            request: Object.assign({ action: "snooze", findingId: entry.finding.id }, entry.finding.snoozedUntil ? { until: null } : {})
                        }
                    }

                    HoverHandler { cursorShape: Qt.PointingHandCursor }
                }
            }
        }
    }
    Link {
        Layout.leftMargin: 28
        visible: root.more > 0
        text: qsTr("Show %1 more").arg(Format.number(root.more))
        onClicked: root.showsAll ? findings.setViewport(0, findings.count) : Navigator.amend({ all: true })
    }
}
