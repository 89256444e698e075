pragma Singleton
import QtQuick
import Laneway

// Figures, times and names in words. What is null or undefined is shown as a dash, never as 0.
// A binding that calls these follows the clock and the choice of zone.
QtObject {
    id: root

    readonly property string unknown: "—"
    readonly property string queueMode: "__QUEUE_MODE__"
    // The broker's own sentences group digits this way.
    readonly property var english: Qt.locale("en_US")
    property real now: Date.now()
    readonly property Timer clock: Timer {
        interval: 1000
        repeat: true
        running: true
        onTriggered: root.now = Date.now()
    }

    function isKnown(value: var): bool {
        return value !== null && value !== undefined
    }

    // 48,207
    function number(value: var): string {
        return isKnown(value) ? (Math.round(value) || 0).toLocaleString(english, "f", 0) : unknown
    }

    // 41k, with at most that many significant digits.
    function compact(value: var, digits: int): string {
        if (!isKnown(value))
            return unknown
        const power = Math.min(Math.floor(Math.log10(Math.max(Math.abs(value), 1)) / 3), 4)
        const scaled = value / Math.pow(1000, power)
        return Number(scaled.toPrecision(Math.max(digits, Math.abs(scaled) >= 100 ? 3 : 1)))
            + ["", "k", "M", "B", "T"][power]
    }

    // 0.25, 1,840
    function amount(value: var): string {
        if (!isKnown(value) || Math.abs(value) >= 10)
            return number(value)
        return String(Number(Number(value.toFixed(2)).toPrecision(2)))
    }

    function rate(value: var): string {
        return isKnown(value) ? qsTr("%1/s").arg(amount(value)) : unknown
    }

    // count(3, qsTr("%1 lease"), qsTr("%1 leases"))
    function count(value: var, one: string, many: string): string {
        return (value === 1 ? one : many).arg(number(value))
    }

    function duration(seconds: var): string {
        if (!isKnown(seconds))
            return unknown
        if (seconds < 90)
            return qsTr("%1 s").arg(Math.round(Math.max(seconds, 0)))
        if (seconds < 90 * 60)
            return qsTr("%1 min").arg(Math.round(seconds / 60))
        if (seconds < 48 * 3600)
            return qsTr("%1 h").arg(Math.round(seconds / 3600))
        return qsTr("%1 days").arg(number(seconds / 86400))
    }

    // 512 B, 3.4 MB
    function bytes(value: var): string {
        if (!isKnown(value))
            return unknown
        const power = Math.min(Math.floor(Math.log10(Math.max(Math.abs(value), 1)) / 3), 5)
        const scaled = value / Math.pow(1000, power)
        return scaled.toFixed(power > 0 && Math.abs(scaled) < 10 ? 1 : 0) + " "
            + ["B", "kB", "MB", "GB", "TB", "PB"][power]
    }

    // 256 KiB, 1.5 GiB: the units that plans are set in.
    function binaryBytes(value: var): string {
        if (!isKnown(value))
            return unknown
        const power = Math.min(Math.floor(Math.log2(Math.max(value, 1)) / 10), 5)
        return Number((value / Math.pow(1024, power)).toFixed(1)) + " " + ["B", "KiB", "MiB", "GiB", "TiB", "PiB"][power]
    }

    function growth(perDay: var): string {
        return isKnown(perDay) ? qsTr("%1 a day").arg((perDay < 0 ? "−" : "+") + bytes(Math.abs(perDay)))
                               : unknown
    }

    // A change in lag, a second.
    function trend(value: var): string {
        if (!isKnown(value))
            return unknown
        return Math.abs(value) < 0.05 ? qsTr("steady")
                                      : qsTr("%1 a second").arg((value < 0 ? "−" : "+") + amount(Math.abs(value)))
    }

    // "2027-01-05 02:10:00.123" on the chosen zone's clock. A time is RFC 3339 or milliseconds.
    function wallTime(time: var): string {
        const date = new Date(typeof time === "string" ? time.replace(/(\.\d{3})\d+/, "$1") : time)
        const shift = Preferences.utc ? 0 : date.getTimezoneOffset() * 60000
        return new Date(date.getTime() - shift).toISOString().slice(0, -1).replace("T", " ")
    }

    // To the millisecond, without today's date. Like the next two, it can be pasted into a time field.
    function preciseTime(time: var): string {
        if (!time)
            return unknown
        const wall = wallTime(time)
        return wall.slice(wall.slice(0, 10) === wallTime(now).slice(0, 10) ? 11 : 0)
    }

    function time(moment: var): string {
        return moment ? preciseTime(moment).slice(0, -4) : unknown
    }

    function fullTime(time: var): string {
        return time ? wallTime(time).slice(0, -4) + (Preferences.utc ? " UTC" : "") : unknown
    }

    // Negative for a time to come.
    function secondsSince(time: var): real {
        const moment = typeof time === "string" ? Date.parse(time.replace(/(\.\d{3})\d+/, "$1")) : time
        return (Math.max(now, Date.now()) - moment) / 1000
    }

    // "14 min ago", "in 38 s"
    function ago(time: var): string {
        if (!time)
            return unknown
        const seconds = secondsSince(time)
        return seconds > -1 ? qsTr("%1 ago").arg(duration(seconds)) : qsTr("in %1").arg(duration(-seconds))
    }

    function group(name: var): string {
        return name === queueMode ? qsTr("queue mode") : name ?? ""
    }

    // "cust-5120 · offset 1,207". A long name is cut, so that the offset stays in view.
    function address(partition: string, offset: real): string {
        return (partition.length > 40 ? partition.slice(0, 40) + "…" : partition) + " · " + qsTr("offset %1").arg(number(offset))
    }

    // "deadLettered" becomes "Dead lettered".
    function words(name: string): string {
        const spaced = name.replace(/[A-Z]/g, capital => " " + capital.toLowerCase()).trim()
        return spaced.charAt(0).toUpperCase() + spaced.slice(1)
    }

    // A server's error as a sentence. A first word that is a name or an address keeps its case.
    function sentence(text: string): string {
        return text.replace(/^[a-z](?=[a-z-]*( |$))/, first => first.toUpperCase()).replace(/[^.?!]$/, "$&.")
    }

    // A setting's value, whatever its type.
    function setting(value: var): string {
        if (!isKnown(value) || value === "")
            return qsTr("None")
        if (typeof value === "boolean")
            return value ? qsTr("On") : qsTr("Off")
        if (typeof value === "number")
            return Number.isInteger(value) ? number(value) : String(value)
        return typeof value === "string" ? value : JSON.stringify(value)
    }

    // A setting with the API's word for its unit: "30 seconds", "1 message", "1.0 GB a day".
    function quantity(value: var, unit: var): string {
        if (typeof value !== "number" || !unit)
            return setting(value)
        if (unit.startsWith("bytes"))
            return bytes(value) + unit.slice(5)
        return setting(value) + " " + (value === 1 ? unit.replace(/ies$/, "y").replace(/(...)s$/, "$1") : unit)
    }

    // Text for one line: a line break would otherwise hide what follows it.
    function oneLine(text: var): string {
        return String(text ?? "").replace(/\s*[\r\n\u2028\u2029]\s*/g, " ")
    }
}
