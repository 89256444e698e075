import QtQuick
import QtQuick.Layouts
import QtCharts
import Laneway
import "../theme"

// Lines over time, from a reply of `history`. What is unknown is a gap. Qt Charts draws only the
// lines, because its own labels are read as markup and cannot follow the choice of zone.
Card {
    id: root

    // A Resource of `history`.
    property Resource history
    // What is drawn, for a reply of another shape: `times` in seconds, and `series` by name.
    property var points: history?.data ?? null
    // Each has the `series` to draw, a `label`, and perhaps a `tone` and `dashed`.
    property var lines: []
    // "number", "rate", "bytes" or "duration".
    property string unit: "number"
    property int plotHeight: 104
    // The part of the history that is drawn: `times`, and `values` for each line. It starts where any
    // series is first known, so that a young cell fills its charts, and is thinned to what the width
    // can show: a rate by its mean, anything else by its peak.
    readonly property var drawn: {
        const all = points?.times ?? []
        const series = points?.series ?? {}
        const firsts = Object.values(series).map(values => values.findIndex(value => value !== null)).filter(index => index >= 0)
        const first = Math.max(0, Math.min(all.length - Math.ceil(all.length / 15), ...firsts))
        const stride = Math.max(1, Math.ceil((all.length - first) / 120))
        const step = all.length > 1 ? all[1] - all[0] : 1
        // Bins keep their times from one refresh to the next, or the line would shimmer.
        const ends = all.map((time, index) => index).slice(first)
            .filter(index => index === all.length - 1 || Math.round(all[index] / step) % stride === 0)
        // Workers ack in batches, so a rate over less than this is all spikes.
        const reach = unit === "rate" ? Math.max(stride, Math.ceil(10 / step)) : stride
        const merge = (values, end) => {
            const known = values.slice(Math.max(0, end - reach + 1), end + 1).filter(value => value !== null)
            return known.length === 0 ? null : unit === "rate" ? known.reduce((a, b) => a + b) / known.length : Math.max(...known)
        }
        return { times: ends.map(end => all[end]), values: lines.map(line => ends.map(end => merge(series[line.series] ?? [], end))) }
    }
    readonly property var times: drawn.times
    readonly property var values: drawn.values
    readonly property real peak: values.reduce((most, series) => series.reduce((a, b) => Math.max(a, b ?? 0), most), 0)
    readonly property real ceiling: {
        const step = unit !== "duration" || peak < 90 ? 1 : peak < 5400 ? 60 : 3600
        const least = Math.max(1.02 * peak / step, unit === "rate" ? 1 : 2)
        const power = Math.pow(10, Math.floor(Math.log10(least)))
        return step * power * Array.of(1, 2, 3, 4, 6, 8, 10).find(factor => factor * power >= least && factor * power !== 3)
    }
    readonly property real start: times[0] ?? 0
    readonly property real span: Math.max(1, (times[times.length - 1] ?? 0) - start)
    readonly property var ticks: {
        const steps = Array.of(15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14400, 21600, 43200, 86400, 172800, 604800)
        const step = steps.find(seconds => plot.width * seconds / span >= (seconds < 60 ? 100 : 70)) ?? span
        const shift = Preferences.utc ? 0 : new Date().getTimezoneOffset() * 60
        const all = []
        for (let time = Math.ceil((start - shift) / step) * step + shift; times.length && time <= start + span; time += step)
            all.push({ time, label: Format.wallTime(time * 1000).substr(step >= 86400 ? 5 : 11, step < 60 ? 8 : 5) })
        return all
    }
    // The step under the pointer, or -1.
    readonly property int pointed: hover.hovered && times.length > 1
        ? Math.max(0, Math.min(times.length - 1, Math.round(hover.point.position.x / plot.width * (times.length - 1)))) : -1

    function write(value: var): string {
        return unit === "rate" ? Format.rate(value) : unit === "bytes" ? Format.bytes(value)
             : unit === "duration" ? Format.duration(value) : Format.number(value)
    }

    function colorOf(line: var): color {
        return Theme.tone(line?.tone ?? "info")
    }

    // The chart's series come in pairs, a shade and a line, one for each unbroken run of known values.
    function drawRun(pair: int, look: var, xs: var, ys: var) {
        if (2 * pair >= view.count) {
            view.createSeries(ChartView.SeriesTypeArea, "", xAxis, yAxis)
            view.createSeries(ChartView.SeriesTypeLine, "", xAxis, yAxis)
        }
        const shade = view.series(2 * pair) as AreaSeries
        const line = view.series(2 * pair + 1) as LineSeries
        shade.color = Theme.faint(colorOf(look), look?.dashed ? 0 : 0.1)
        shade.borderColor = "transparent"
        line.color = colorOf(look)
        line.style = look?.dashed ? Qt.DashLine : Qt.SolidLine
        line.width = 1.5
        line.capStyle = Qt.FlatCap
        Native.plot(shade.upperSeries, xs, ys)
        Native.plot(line, xs, ys)
    }

    function draw() {
        let pairs = 0
        values.forEach((series, number) => {
            for (let begin = 0; begin < series.length; ++begin) {
                const gap = series.indexOf(null, begin)
                const end = gap < 0 ? series.length : gap
                const xs = times.slice(begin, end).map(time => (time - start) / span)
                const ys = series.slice(begin, end).map(value => value / ceiling)
                if (xs.length === 1)
                    drawRun(pairs++, lines[number], [xs[0] - 0.005, xs[0]], [ys[0], ys[0]])
                else if (xs.length > 1)
                    drawRun(pairs++, lines[number], xs, ys)
                begin = end
            }
        })
        for (; 2 * pairs < view.count; ++pairs)
            drawRun(pairs, null, [], [])
    }

    Layout.preferredWidth: 100
    objectName: "chart:" + title
    onValuesChanged: redraw.restart()
    Accessible.role: Accessible.Chart
    Accessible.name: qsTr("%1, at most %2").arg(title).arg(write(peak))

    extras: Row {
        visible: root.lines.length > 1
        spacing: Theme.gap

        Repeater {
            model: root.lines

            Label {
                required property var modelData

                text: (modelData.dashed ? "- - " : "— ") + modelData.label
                tone: modelData.tone ?? "info"
                small: true
                Accessible.name: modelData.label
            }
        }
    }

    Timer {
        id: redraw
        interval: 0
        onTriggered: root.draw()
    }
    Connections {
        target: Preferences

        function onThemeChanged() { redraw.restart() }
    }

    Item {
        Layout.fillWidth: true
        Layout.fillHeight: true
        implicitHeight: root.plotHeight + 26

        Item {
            id: plot
            anchors.fill: parent
            anchors.leftMargin: root.unit === "bytes" || root.unit === "duration" ? 54 : 38
            anchors.topMargin: 6
            anchors.bottomMargin: 20

            Repeater {
                model: 3

                Rectangle {
                    id: rule

                    required property int index
                    readonly property real value: root.ceiling * index / 2

                    y: Math.round(plot.height * (1 - index / 2))
                    width: plot.width
                    height: 1
                    color: Theme.border

                    Label {
                        x: -plot.x
                        anchors.verticalCenter: parent.verticalCenter
                        visible: root.times.length > 0
                        text: rule.index > 0 && (root.unit === "bytes" || root.unit === "duration") ? root.write(rule.value) : Format.compact(rule.value, 3)
                        tone: "muted"
                        font.pixelSize: 11
                    }
                }
            }
            Repeater {
                model: root.ticks.length

                Label {
                    required property int index
                    readonly property var tick: root.ticks[index] ?? { time: 0, label: "" }

                    x: plot.width * (tick.time - root.start) / root.span - width / 2
                    visible: x + width < plot.width + 10
                    y: plot.height + 6
                    text: tick.label
                    tone: "muted"
                    font.pixelSize: 11
                }
            }

            ChartView {
                id: view
                anchors.fill: parent
                anchors.margins: -10
                plotArea: Qt.rect(10, 10, plot.width, plot.height)
                objectName: "lines"
                antialiasing: true
                enabled: false
                backgroundColor: "transparent"
                legend.visible: false

                ValuesAxis {
                    id: xAxis
                    visible: false
                    min: 0
                    max: 1
                }
                ValuesAxis {
                    id: yAxis
                    visible: false
                    min: 0
                    max: 1
                }
            }

            Label {
                anchors.centerIn: parent
                anchors.verticalCenterOffset: -plot.height / 4
                width: Math.min(implicitWidth, plot.width)
                visible: !root.values.some(series => series.some(value => value !== null))
                tone: "muted"
                text: root.history?.loading ? qsTr("Loading…") : root.history?.error || qsTr("No history yet")
            }

            // The ChartView keeps the pointer from its parent.
            Item {
                anchors.fill: parent

                HoverHandler { id: hover }
            }
            Rectangle {
                id: hairline
                x: Math.round(plot.width * root.pointed / Math.max(1, root.times.length - 1))
                width: 1
                height: plot.height
                visible: root.pointed >= 0
                color: Theme.muted

                Floating {
                    x: hairline.x > plot.width / 2 ? -width - 8 : 8
                    width: readout.width + 20
                    height: readout.height + 14

                    Column {
                        id: readout
                        anchors.centerIn: parent
                        spacing: 2

                        Label {
                            text: Format.time(root.times[root.pointed] * 1000)
                            tone: "muted"
                            small: true
                        }
                        Repeater {
                            model: root.lines.length

                            Status {
                                required property int index

                                label: root.write(root.values[index]?.[root.pointed])
                                detail: root.lines[index]?.label ?? ""
                                tone: root.lines[index]?.tone ?? "info"
                            }
                        }
                    }
                }
            }
        }
    }
}
