#include "ops/typedtime.h"

#include "model/jsonwriter.h"
#include "model/text.h"
#include "ops/browse/namedzone.h"

#include <QDate>
#include <QRegularExpression>

#include <array>

namespace laneway {
namespace {

using namespace std::chrono;
using Match = QRegularExpressionMatch;

/// One thing that a text can mean.
struct Reading {
    Timestamp time;
    QString label;
};

/// All that a text can mean, and why it is refused if that is not exactly one time.
struct Readings {
    std::vector<Reading> all;
    const char *doubt = "can be read in more than one way";
};

QRegularExpression pattern(const QString &text)
{
    return QRegularExpression(text, QRegularExpression::CaseInsensitiveOption);
}

/// The digits after a decimal point, in millionths.
std::int64_t millionths(const QString &digits)
{
    return digits.leftJustified(6, '0', true).toLongLong();
}

/// Like `90s`, `1.5 hours`, `an hour` or `1h 30m`.
std::optional<microseconds> readSpan(const QString &text)
{
    static const QRegularExpression term =
        pattern(R"(\G(?:(\d{1,9}(?:\.\d+)?) ?|an? )(?:(ms|msecs?|milliseconds?)|(s|secs?|seconds?))"
                R"(|((?-i:m)|mins?|minutes?)|(h|hrs?|hours?)|(d|days?)|(w|weeks?))(?![a-z]))"
                R"(,? ?(?:and )?)");
    constexpr std::array unitMicros{1e3, 1e6, 60e6, 3600e6, 86400e6, 7 * 86400e6};
    constexpr double tooLong = 1e18;
    double micros = 0;
    qsizetype end = 0;
    for (Match match = term.match(text); match.hasMatch(); match = term.match(text, end)) {
        const double count = match.captured(1).isEmpty() ? 1 : match.captured(1).toDouble();
        micros += count * unitMicros.at(std::size_t(match.lastCapturedIndex() - 2));
        end = match.capturedEnd();
    }
    if (end == 0 || end < text.size() || micros > tooLong)
        return std::nullopt;
    return microseconds(std::llround(micros));
}

Readings readRelative(const QString &text, Timestamp now)
{
    static const QRegularExpression shape =
        pattern(R"(^(?:(?:now ?)?([-+]) ?(.+)|in (.+)|(.+) from now|(.+?) ?ago)$)");
    if (text.compare("now", Qt::CaseInsensitive) == 0)
        return {{{now, {}}}};
    const Match match = shape.match(text);
    const std::optional<microseconds> span =
        readSpan(match.hasMatch() ? match.captured(match.lastCapturedIndex()) : text);
    if (!span)
        return {};
    if (!match.hasMatch())
        return {{{now - *span, text + " ago"}, {now + *span, "in " + text}}};
    const bool isPast = match.captured(1) == "-" || match.lastCapturedIndex() == 5;
    return {{{isPast ? now - *span : now + *span, {}}}};
}

/// A count since 1970, whose length tells its unit. After `@` it is always seconds.
Readings readUnix(const QString &text)
{
    static const QRegularExpression shape = pattern(R"(^(@?)(\d{1,19})(?:\.(\d+))?$)");
    const Match match = shape.match(text);
    const QString digits = match.captured(2);
    const std::int64_t count = digits.toLongLong();
    const std::int64_t fraction = millionths(match.captured(3));
    const bool isMarked = !match.captured(1).isEmpty();
    std::optional<std::int64_t> micros;
    if (isMarked ? digits.size() <= 11 : digits.size() == 9 || digits.size() == 10)
        micros = count * 1'000'000 + fraction;
    else if (!isMarked && (digits.size() == 12 || digits.size() == 13))
        micros = count * 1000 + fraction / 1000;
    else if (!isMarked && (digits.size() == 16 || digits.size() == 19) && count > 0)
        micros = digits.first(16).toLongLong();
    return micros ? Readings{{{Timestamp(microseconds(*micros)), "Unix time"}}} : Readings();
}

/// From 1, for a word that is one of `names` or at least its first three letters; else 0.
int placeAmong(const QString &word, std::initializer_list<const char *> names)
{
    const auto *found = std::ranges::find_if(names, [&word](const char *name) {
        return word.size() >= 3 && QLatin1String(name).startsWith(word, Qt::CaseInsensitive);
    });
    return found == names.end() ? 0 : int(found - names.begin()) + 1;
}

const std::initializer_list<const char *> monthNames{
    "January", "February", "March",     "April",   "May",      "June",
    "July",    "August",   "September", "October", "November", "December"};

QString spelled(QDate date)
{
    return QString("%1 %2 %3")
        .arg(date.day())
        .arg(QLatin1String(*(monthNames.begin() + date.month() - 1)))
        .arg(date.year());
}

/// The dates, valid or not, that a text without its time, zone and weekday can mean.
std::vector<QDate> readDates(const QString &text, QDate today)
{
    static const QRegularExpression numeric =
        pattern(R"(^(\d{4}|\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d?)$)");
    static const QRegularExpression named =
        pattern(R"(^(?:(?<y>\d{4})[-/ ])?(?|(?<d>\d\d?)(?:st|nd|rd|th|\.)?[-/ ]?(?<m>[a-z]+)\.?)"
                R"(|()([a-z]+)\.?[-/ ]?)(?:(?<e>\d\d?)(?:st|nd|rd|th)?)?(?:[-/ ](?<z>\d{4}))?$)");
    const qsizetype relative =
        QStringList{"yesterday", "today", "tomorrow"}.indexOf(text.toLower());
    if (text.isEmpty() || relative >= 0)
        return {today.addDays(text.isEmpty() ? 0 : relative - 1)};

    if (const Match match = numeric.match(text); match.hasMatch()) {
        const int first = match.captured(1).toInt();
        const int second = match.captured(3).toInt();
        const int third = match.captured(4).toInt();
        if (match.capturedLength(1) == 4)
            return {QDate(first, second, third)};
        if (match.capturedLength(4) != 4)
            return {};
        // Those who write dots put the day first.
        if (match.captured(2) == "." || first == second)
            return {QDate(third, second, first)};
        return {QDate(third, second, first), QDate(third, first, second)};
    }

    const Match match = named.match(text);
    const int month = placeAmong(match.captured("m"), monthNames);
    const QString day = match.captured("d") + match.captured("e");
    const QString year = match.captured("y") + match.captured("z");
    if (month == 0 || match.captured("d").isEmpty() == match.captured("e").isEmpty()
        || year.size() > 4)
        return {};
    if (!year.isEmpty())
        return {QDate(year.toInt(), month, day.toInt())};
    const std::array nearby{QDate(today.year(), month, day.toInt()),
                            QDate(today.year() - 1, month, day.toInt()),
                            QDate(today.year() + 1, month, day.toInt())};
    return {std::ranges::min(nearby, {}, [today](QDate date) {
        return date.isValid() ? std::abs(date.daysTo(today)) : std::numeric_limits<qint64>::max();
    })};
}

/// A date and time of day, taken apart.
struct Parts {
    microseconds timeOfDay{};
    /// Empty if the text names none.
    std::vector<NamedZone> zones;
    /// From 1 for Monday; 0 if the text names none.
    int weekday = 0;
    QString date;
};

/// Rewrites the compact and the log file spellings, and drops punctuation that means nothing.
QString regularised(QString text)
{
    static const std::array<std::pair<QRegularExpression, QString>, 8> rewrites{{
        {pattern(R"(^(\d{4})(\d\d)(\d\d)[T ]?(\d\d)(\d\d)(\d\d)(?!\d))"), R"(\1-\2-\3 \4:\5:\6)"},
        {pattern(R"(^(\d{4})(\d\d)(\d\d)[T ]?(\d\d)(\d\d)(?!\d))"), R"(\1-\2-\3 \4:\5)"},
        {pattern(R"(^(\d{4})(\d\d)(\d\d)(?![\d.]))"), R"(\1-\2-\3)"},
        {pattern(R"((\d)[T_](\d))"), R"(\1 \2)"},
        {pattern(R"((/\d{4}):(\d))"), R"(\1 \2)"},
        // An unescaped query string makes a space of the plus.
        {pattern(R"((:\d\d:\d\d(?:\.\d+)?) (\d\d:\d\d)$)"), R"(\1+\2)"},
        {pattern(R"(\bnoon\b)"), "12:00"},
        {pattern(R"(\bmidnight\b)"), "00:00"},
    }};
    for (const auto &[from, to] : rewrites)
        text.replace(from, to);
    return text;
}

/// Takes the time of day, and an offset that follows it, out of `text`. False if it is no time.
bool takeTimeOfDay(QString &text, Parts &parts)
{
    static const QRegularExpression shape = pattern(
        R"((?<![^ ,])(?<h>\d\d?)(?=:| ?[ap]\.?m\b)(?::(?<m>\d\d)(?::(?<s>\d\d)(?:[.,](?<f>\d+))?)?)?)"
        R"((?: ?(?<half>[ap])\.?m\b\.?)?(?: ?(?<offset>z\b|(?:utc|gmt)?[-+]\d\d?(?::?\d\d)?))"
        R"((?: \(.*\)$)?)?(?![\d:]))");
    const Match match = shape.match(text);
    if (!match.hasMatch())
        return true;
    int hour = match.captured("h").toInt();
    const int minute = match.captured("m").toInt();
    const int second = match.captured("s").toInt();
    if (const QString half = match.captured("half").toLower(); !half.isEmpty()) {
        if (hour < 1 || hour > 12)
            return false;
        hour = hour % 12 + (half == "p" ? 12 : 0);
    }
    parts.timeOfDay = hours(hour) + minutes(minute) + seconds(second)
                      + microseconds(millionths(match.captured("f")));
    const QString offset = match.captured("offset");
    parts.zones = NamedZone::all(offset);
    text.replace(match.capturedStart(), match.capturedLength(), " ");
    return (hour < 24 || parts.timeOfDay == hours(24)) && minute < 60 && second <= 60
           && offset.isEmpty() == parts.zones.empty();
}

std::optional<Parts> takeApart(const QString &typed)
{
    static const QRegularExpression separators = pattern(R"([ ,()\[\]]+)");
    QString text = regularised(typed);
    const qsizetype length = text.size();
    Parts parts;
    if (!takeTimeOfDay(text, parts))
        return std::nullopt;
    const bool hasOffset = !parts.zones.empty();
    QStringList dateWords;
    for (const QString &word : text.split(separators, Qt::SkipEmptyParts)) {
        const int weekday = placeAmong(
            word, {"Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"});
        if (weekday != 0) {
            parts.weekday = weekday;
        } else if (std::vector<NamedZone> zones = NamedZone::all(word); !zones.empty()) {
            // An offset is more exact than a name beside it, but two names contradict.
            if (!hasOffset && !std::exchange(parts.zones, std::move(zones)).empty())
                return std::nullopt;
        } else if (!QStringList{"at", "on", "of", "the"}.contains(word, Qt::CaseInsensitive)) {
            dateWords.append(word);
        }
    }
    parts.date = dateWords.join(' ');
    const bool hasTime = text.size() != length;
    if (parts.date.isEmpty() && (!hasTime || parts.weekday != 0))
        return std::nullopt;
    return parts;
}

Readings readCalendar(const QString &text, const NamedZone &defaultZone, Timestamp now)
{
    const QDate epoch(1970, 1, 1);
    std::optional<Parts> parts = takeApart(text);
    if (!parts)
        return {};
    if (parts->zones.empty())
        parts->zones.push_back(defaultZone);

    Readings readings;
    for (const NamedZone &zone : parts->zones) {
        const QDate today =
            epoch.addDays(floor<days>(now + zone.offsetAt(now)).time_since_epoch().count());
        for (const QDate date : readDates(parts->date, today)) {
            if (!date.isValid() || (parts->weekday != 0 && date.dayOfWeek() != parts->weekday))
                continue;
            const Timestamp clock = sys_days(days(epoch.daysTo(date))) + parts->timeOfDay;
            const NamedZone::Offsets offsets = zone.offsetsOf(clock);
            // A day whose midnight is skipped or repeated still has one beginning.
            const bool isDayStart = parts->timeOfDay == microseconds() && !text.contains(':');
            if (offsets.isSkipped)
                readings.doubt = "is skipped when the clocks go forward";
            for (const seconds offset : offsets.all) {
                readings.all.push_back(
                    {clock - offset, spelled(date) + ", " + zone.describe(offset)});
                if (isDayStart)
                    break;
            }
        }
    }
    return readings;
}

Error refusal(std::string_view field, const std::string &words,
              const std::vector<Reading> &all = {})
{
    JsonWriter details;
    details.beginObject().field("field", field);
    if (!all.empty()) {
        details.field("code", "ambiguous_time").key("readings").beginArray();
        for (const Reading &reading : all) {
            const bool hasMicros = reading.time != floor<milliseconds>(reading.time);
            details.beginObject()
                .field("time",
                       formatTime(reading.time, hasMicros ? Fraction::Micros : Fraction::Millis))
                .field("label", reading.label.toStdString())
                .endObject();
        }
        details.endArray();
    }
    return {Error::Kind::Invalid, std::string(field) + " " + words, details.endObject().take()};
}

/// With single spaces, plain minus signs, and no quotes around it.
QString tidied(std::string_view text)
{
    static const QRegularExpression quotes = pattern(R"(^["']|["']$)");
    constexpr QChar minusSign(0x2212);
    return QString::fromUtf8(QByteArrayView(text))
        .simplified()
        .replace(minusSign, '-')
        .remove(quotes);
}

} // namespace

Result<Timestamp> readTypedTime(std::string_view field, std::string_view text,
                                std::string_view zone, Timestamp now)
{
    constexpr std::size_t longest = 200;
    const std::vector<NamedZone> zones =
        NamedZone::all(zone.empty() ? "UTC" : tidied(zone.substr(0, longest)));
    if (zones.size() != 1)
        return refusal("zone",
                       "must be a time zone such as Europe/Rome, not `" + clipped(zone, 40) + "`");

    const QString typed = text.size() <= longest ? tidied(text) : QString();
    Readings readings = readRelative(typed, now);
    if (readings.all.empty()) {
        readings = readCalendar(typed, zones.front(), now);
        for (const Reading &reading : readUnix(typed).all)
            readings.all.push_back(reading);
    }
    std::erase_if(readings.all, [](const Reading &reading) {
        return reading.time < sys_days(year(1) / 1 / 1)
               || reading.time >= sys_days(year(10000) / 1 / 1);
    });
    if (readings.all.size() == 1)
        return readings.all.front().time;

    const std::string quoted = "`" + clipped(text, 60) + "`";
    if (readings.all.empty())
        return refusal(field, "must be a time such as `2027-01-05 14:30 UTC`, `14:30` or "
                              "`15m ago`, not "
                                  + quoted);
    std::string words = quoted + " " + readings.doubt;
    for (const Reading &reading : readings.all) {
        words.append(&reading == readings.all.data() ? ": " : " or ")
            .append(formatTime(reading.time, Fraction::Millis))
            .append(" (" + reading.label.toStdString() + ")");
    }
    return refusal(field, words, readings.all);
}

} // namespace laneway
