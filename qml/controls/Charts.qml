import QtQuick
import QtQuick.Layouts
import Laneway
import "../theme"

// The history of the cell, a queue or a group, as charts side by side over one span.
ColumnLayout {
    id: root

    property string queue
    property string group
    // The place's `range`.
    property string range: "15m"
    // Names from `kinds`, the most wanted first. As many are drawn as fit.
    property var shown: []
    property int plotHeight: 96
    readonly property var kinds: ({
        rates: { title: qsTr("Messages a second"), unit: "rate", lines: [{ series: "pushed", label: qsTr("In") }, { series: "consumed", label: qsTr("Out"), tone: "muted", dashed: true }] },
        lag: { title: qsTr("Lag"), unit: "number", lines: [{ series: "lag", label: qsTr("Lag") }] },
        deadLetters: { title: qsTr("Dead letters"), unit: "number", lines: [{ series: "deadLetters", label: qsTr("Dead letters"), tone: "critical" }] },
        bytes: { title: qsTr("Stored"), unit: "bytes", lines: [{ series: "bytes", label: qsTr("Stored") }] }
    })
    readonly property int fitting: Math.max(1, Math.floor((parent?.width ?? 0) / 310))

    Layout.fillHeight: false
    spacing: 4

    Resource {
        id: resource
        path: "history"
        query: ({ range: root.range, queue: root.queue, group: root.group })
        interval: root.range === "15m" ? 2000 : 15000
    }

    RowLayout {
        Layout.fillHeight: false

        Heading { text: qsTr("History") }
        RangePicker { value: root.range }
    }
    RowLayout {
        spacing: Theme.gap

        Repeater {
            model: root.shown

            Chart {
                required property string modelData
                required property int index

                Layout.fillHeight: true
                visible: index < root.fitting
                history: resource
                plotHeight: root.plotHeight
                title: root.kinds[modelData].title
                unit: root.kinds[modelData].unit
                lines: root.kinds[modelData].lines
            }
        }
    }
}
