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
    // Each has the `series` to draw, a `label`, and perhaps a `tone`.
    property var lines: []
    // "number", "rate", "bytes" or "duration".
    property string unit: "number"
    property int plotHeight: 104
    readonly property var times: history?.data?.times ?? []
    readonly property var values: lines.map(line => history?.data?.series?.[line.series] ?? [])
    readonly property real peak: values.reduce((most, series) => series.reduce((a, b) => Math.max(a, b ?? 0), most), 0)
    readonly property real ceiling: {
        const step = unit !== "duration" || peak < 90 ? 1 : peak < 5400 ? 60 : 3600
        const least = Math.max(peak / step, unit === "rate" ? 1 : 2)
        const power = Math.pow(10, Math.floor(Math.log10(least)))
        return step * power * [1, 2, 3, 4, 6, 8, 10].find(factor => factor * power >= least)
    }
    readonly property real start: times[0] ?? 0
    readonly property real span: Math.max(1, (times[times.length - 1] ?? 0) - start)
    readonly property var ticks: {
        const step = [60, 120, 300, 600, 900, 1800, 3600, 7200, 14400, 21600, 43200, 86400, 172800, 604800]
            .find(seconds => plot.width * seconds / span >= 76) ?? span
        const shift = Preferences.utc ? 0 : new Date().getTimezoneOffset() * 60
        const all = []
        for (let time = Math.ceil((start - shift) / step) * step + shift; times.length && time <= start + span; time += step)
            all.push({ time, label: Format.wallTime(time * 1000).substr(step >= 86400 ? 5 : 11, 5) })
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

    // One series for each unbroken run of known values, thinned to the peaks that the width can show.
    function draw() {
        const stride = Math.max(1, Math.ceil(times.length / Math.max(1, plot.width / 3)))
        const phase = times.length > 1 ? Math.round(start / (times[1] - start)) % stride : 0
        let used = 0
        values.forEach((series, number) => {
            let xs = []
            let ys = []
            const flush = () => {
                if (xs.length === 0)
                    return
                const line = used < view.count ? view.series(used) : view.createSeries(ChartView.SeriesTypeLine, "", xAxis, yAxis)
                ++used
                line.color = colorOf(lines[number])
                line.width = 1.5
                Native.plot(line, xs.length > 1 ? xs : [xs[0] - 2 / plot.width, xs[0]], xs.length > 1 ? ys : [ys[0], ys[0]])
                xs = []
                ys = []
            }
            for (let first = -phase; first < series.length; first += stride) {
                const known = series.slice(Math.max(0, first), first + stride).filter(value => value !== null)
                if (known.length === 0) {
                    flush()
                    continue
                }
                xs.push((times[Math.min(first + stride, series.length) - 1] - start) / span)
                ys.push((unit === "rate" ? known.reduce((a, b) => a + b) / known.length : Math.max(...known)) / ceiling)
            }
            flush()
        })
        for (; used < view.count; ++used)
            Native.plot(view.series(used), [], [])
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

            Status {
                required property var modelData

                label: modelData.label
                tone: modelData.tone ?? "info"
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
            onWidthChanged: redraw.restart()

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

                    x: Math.min(plot.width * (tick.time - root.start) / root.span - width / 2, plot.width - width)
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
                plotArea: Qt.rect(10, 8, plot.width, plot.height + 4)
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
                    min: -2 / Math.max(1, plot.height)
                    max: 1 - min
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

            HoverHandler { id: hover }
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
