#include "ops/browse/namedzone.h"

#include <QDateTime>
#include <QHash>
#include <QRegularExpression>

#include <array>

namespace laneway {
namespace {

using namespace std::chrono;

struct Abbreviation {
    const char *letters;
    int offsetMinutes;
    /// Only where the letters have several meanings.
    const char *name = "";
};

// clang-format off
constexpr auto abbreviations = std::to_array<Abbreviation>({
    {"Z", 0}, {"UT", 0}, {"UTC", 0}, {"GMT", 0}, {"WET", 0}, {"WEST", 60}, {"BST", 60}, {"CET", 60},
    {"CEST", 120}, {"EET", 120}, {"EEST", 180}, {"MSK", 180}, {"WAT", 60}, {"CAT", 120},
    {"SAST", 120}, {"EAT", 180}, {"IDT", 180}, {"PKT", 300}, {"ICT", 420}, {"WIB", 420},
    {"HKT", 480}, {"SGT", 480}, {"AWST", 480}, {"JST", 540}, {"KST", 540}, {"ACST", 570},
    {"ACDT", 630}, {"AEST", 600}, {"AEDT", 660}, {"NZST", 720}, {"NZDT", 780}, {"HST", -600},
    {"AKST", -540}, {"AKDT", -480}, {"PST", -480}, {"PDT", -420}, {"MST", -420}, {"MDT", -360},
    {"CDT", -300}, {"EST", -300}, {"EDT", -240}, {"ADT", -180}, {"NST", -210}, {"NDT", -150},
    {"BRT", -180}, {"ART", -180},
    {"IST", 330, "India Standard Time"}, {"IST", 60, "Irish Standard Time"},
    {"IST", 120, "Israel Standard Time"},
    {"CST", -360, "Central Standard Time"}, {"CST", 480, "China Standard Time"},
    {"AST", -240, "Atlantic Standard Time"}, {"AST", 180, "Arabia Standard Time"},
});
// clang-format on

/// IANA names by their spelling in lower case.
const QHash<QString, QByteArray> &zoneIds()
{
    static const QHash<QString, QByteArray> ids = [] {
        QHash<QString, QByteArray> known{{"et", "America/New_York"},
                                         {"ct", "America/Chicago"},
                                         {"mt", "America/Denver"},
                                         {"pt", "America/Los_Angeles"}};
        for (const QByteArray &id : QTimeZone::availableTimeZoneIds()) {
            if (id.contains('/'))
                known.insert(QString::fromLatin1(id).toLower(), id);
        }
        return known;
    }();
    return ids;
}

} // namespace

NamedZone::NamedZone(QString name, seconds offset) : m_name(std::move(name)), m_offset(offset) {}

NamedZone::NamedZone(const QTimeZone &rules)
    : m_name(QString::fromLatin1(rules.id())), m_rules(rules)
{
}

std::vector<NamedZone> NamedZone::all(const QString &name)
{
    static const QRegularExpression offsetShape(
        R"(^(?i:utc|gmt)?([-+])(2[0-3]|[01]?\d)(?::?([0-5]\d))?$)");
    static const QRegularExpression ianaShape(R"(^[A-Za-z]+(/[A-Za-z][-+\w]*){1,2}$)");
    if (const QRegularExpressionMatch match = offsetShape.match(name); match.hasMatch()) {
        const minutes size = hours(match.captured(2).toInt()) + minutes(match.captured(3).toInt());
        return {NamedZone({}, match.captured(1) == "-" ? -size : size)};
    }

    std::vector<NamedZone> zones;
    for (const Abbreviation &known : abbreviations) {
        if (name.compare(QLatin1String(known.letters), Qt::CaseInsensitive) == 0)
            zones.push_back({QLatin1String(known.name), minutes(known.offsetMinutes)});
    }
    // Qt does not list older names, such as the Asia/Calcutta that browsers give, but opens them.
    if (zones.empty() && (name.size() == 2 || ianaShape.match(name).hasMatch())) {
        const QByteArray unlisted = name.size() == 2 ? QByteArray() : name.toLatin1();
        const QByteArray id = zoneIds().value(name.toLower(), unlisted);
        if (const QTimeZone rules = id.isEmpty() ? QTimeZone() : QTimeZone(id); rules.isValid())
            zones.push_back(NamedZone(rules));
    }
    return zones;
}

seconds NamedZone::offsetAt(Timestamp time) const
{
    if (!m_rules.isValid())
        return m_offset;
    const QDateTime moment = QDateTime::fromSecsSinceEpoch(
        floor<seconds>(time).time_since_epoch().count(), QTimeZone::utc());
    return seconds(m_rules.offsetFromUtc(moment));
}

NamedZone::Offsets NamedZone::offsetsOf(Timestamp clock) const
{
    const seconds before = offsetAt(clock - days(1));
    const seconds after = offsetAt(clock + days(1));
    const bool fitsBefore = offsetAt(clock - before) == before;
    const bool fitsAfter = offsetAt(clock - after) == after;
    if (before == after || fitsBefore != fitsAfter)
        return {{fitsBefore ? before : after}};
    return {{before, after}, !fitsBefore};
}

QString NamedZone::describe(seconds offset) const
{
    const auto size = int(duration_cast<minutes>(abs(offset)).count());
    const QString utc = size == 0
                            ? "UTC"
                            : QString::asprintf("UTC%c%02d:%02d", offset.count() < 0 ? '-' : '+',
                                                size / 60, size % 60);
    return m_name.isEmpty() ? utc : m_name + ", " + utc;
}

} // namespace laneway
