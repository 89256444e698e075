import QtQuick
import QtQuick.Layouts
import Laneway
import "../../controls"
import "../../theme"

// What the cluster uses, against what its plan allows.
ColumnLayout {
    id: root

    property int hours: 1
    readonly property var overview: Account.overview
    readonly property var limits: overview?.limits ?? {}
    // The metered minutes as a chart takes them, each a second. A minute without a row had no requests.
    readonly property var points: {
        if (!usage.data)
            return null
        const count = 60 * hours
        const first = Math.floor(usage.asOf / 60000) - count + 1
        const zeros = () => new Array(count).fill(0)
        const series = { requests: zeros(), pushed: zeros(), delivered: zeros() }
        for (const row of usage.data.items ?? []) {
            const index = Date.parse(row.minute) / 60000 - first
            if (index >= 0 && index < count) {
                series.requests[index] += row.reqs / 60
                series[row.op === "delivery" ? "delivered" : "pushed"][index] += row.msgs / 60
            }
        }
        return { times: zeros().map((zero, index) => 60 * (first + index)), series }
    }
    readonly property var facts: [
        { label: qsTr("Requests"), value: rate(limits.max_req_per_sec, limits.req_burst) },
        { label: qsTr("Messages"), value: rate(limits.max_msgs_per_sec, limits.msgs_burst) },
        { label: qsTr("Partitions in a queue"), value: most(limits.max_partitions_per_queue, Format.number) },
        { label: qsTr("Waiting pops"), value: most(limits.max_parked_pops, Format.number) },
        { label: qsTr("Size of a message"), value: most(limits.max_payload_bytes, Format.binaryBytes) },
        { label: qsTr("Items in a batch"), value: most(limits.max_batch_items, Format.number) },
        { label: qsTr("Retention"), value: most(limits.max_retention_seconds, Format.duration) },
        { label: qsTr("Features"), value: Object.entries(overview?.features ?? {}).filter(entry => entry[1]).map(entry => entry[0]).join(", ") || qsTr("None") }
    ]

    function most(limit: var, write: var): string {
        return Format.isKnown(limit) ? write(limit) : qsTr("No limit")
    }

    function rate(limit: var, burst: var): string {
        return most(limit, each => qsTr("%1 a second, %2 at once").arg(Format.number(each)).arg(Format.number(burst)))
    }

    Layout.fillHeight: false
    spacing: Theme.gap

    Resource {
        id: usage
        path: root.visible ? "/api/console/usage" : ""
        query: ({ hours: root.hours })
        interval: 15000 * Math.min(4, root.hours)
    }

    RowLayout {
        spacing: Theme.gap

        Meter {
            label: qsTr("Messages this month")
            used: root.overview?.usage.msgs
            limit: root.overview?.plan.monthly_msgs_quota
        }
        Meter {
            label: qsTr("Storage")
            used: root.overview?.storage.retained_bytes ?? Session.summary?.bytes
            limit: root.overview?.storage.max_retained_bytes
            inBytes: true
        }
        Meter {
            label: qsTr("Queues")
            used: Session.summary?.queues
            limit: root.limits.max_queues
        }
    }
    RowLayout {
        Heading { text: qsTr("Metered, by the minute") }
        RangePicker {
            choices: Array.of(1, 6, 24).map(hours => ({ value: hours + "h", label: qsTr("%1 h").arg(hours) }))
            value: root.hours + "h"
        }
    }
    RowLayout {
        Layout.topMargin: -8
        spacing: Theme.gap

        Chart {
            title: qsTr("Messages a second")
            history: usage
            points: root.points
            unit: "rate"
            lines: [{ series: "pushed", label: qsTr("In") }, { series: "delivered", label: qsTr("Out"), tone: "muted", dashed: true }]
        }
        Chart {
            title: qsTr("Requests a second")
            history: usage
            points: root.points
            unit: "rate"
            lines: [{ series: "requests", label: qsTr("Requests") }]
        }
    }
    Card {
        title: qsTr("Limits")

        GridLayout {
            columns: 2
            rows: root.facts.length / 2
            flow: GridLayout.TopToBottom
            columnSpacing: 40
            rowSpacing: 8

            Repeater {
                model: root.facts.length

                Fact {
                    required property int index

                    Layout.preferredWidth: 100
                    label: root.facts[index].label
                    value: root.facts[index].value
                }
            }
        }
        Paragraph {
            text: root.overview?.enforced === false ? qsTr("This gateway only logs what passes a rate, or a limit on queues, partitions or waiting pops.") : ""
            tone: "muted"
            small: true
        }
    }
}
