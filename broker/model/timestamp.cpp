#include "model/timestamp.h"

#include "model/text.h"

namespace laneway {
namespace {

using namespace std::chrono;

void appendDigits(std::string &text, char before, std::int64_t number, int width)
{
    if (before != '\0')
        text += before;
    text.append(std::size_t(width), '0');
    for (auto digit = text.rbegin(); width > 0; ++digit, --width, number /= 10)
        *digit = char('0' + number % 10);
}

/// Reads fixed-width fields. After any mismatch, isValid() stays false.
class TimeReader
{
public:
    explicit TimeReader(std::string_view text) : m_rest(text) {}

    [[nodiscard]] bool isValid() const { return m_isValid; }
    [[nodiscard]] bool atEnd() const { return m_rest.empty(); }
    [[nodiscard]] bool atDigit() const { return !atEnd() && m_rest[0] >= '0' && m_rest[0] <= '9'; }

    bool take(std::string_view anyOf)
    {
        if (atEnd() || anyOf.find(m_rest.front()) == std::string_view::npos)
            return false;
        m_rest.remove_prefix(1);
        return true;
    }

    void expect(std::string_view anyOf) { m_isValid &= take(anyOf); }

    int number(int width, int highest)
    {
        int value = 0;
        for (; width > 0 && atDigit(); --width, m_rest.remove_prefix(1))
            value = value * 10 + (m_rest.front() - '0');
        m_isValid &= width == 0 && value <= highest;
        return value;
    }

private:
    std::string_view m_rest;
    bool m_isValid = true;
};

microseconds readTimeOfDay(TimeReader &reader)
{
    microseconds time = hours(reader.number(2, 23));
    reader.expect(":");
    time += minutes(reader.number(2, 59));
    if (!reader.take(":"))
        return time;
    time += seconds(reader.number(2, 60));
    if (reader.take(".,")) {
        int unit = 100'000;
        do {
            time += microseconds(reader.number(1, 9) * unit);
            unit /= 10;
        } while (reader.atDigit());
    }
    return time;
}

minutes readOffset(TimeReader &reader)
{
    if (reader.atEnd() || reader.take("Zz"))
        return {};
    const bool isWest = reader.take("-");
    if (!isWest)
        reader.expect("+ ");
    minutes offset = hours(reader.number(2, 23));
    if (reader.take(":") || reader.atDigit())
        offset += minutes(reader.number(2, 59));
    return isWest ? -offset : offset;
}

} // namespace

std::string formatTime(Timestamp time, Fraction fraction)
{
    const sys_days midnight = floor<days>(time);
    const year_month_day date(midnight);
    const hh_mm_ss clock(time - midnight);
    std::string text;
    text.reserve(sizeof "2027-01-05T09:00:00.123456Z");
    appendDigits(text, '\0', int(date.year()), 4);
    appendDigits(text, '-', unsigned(date.month()), 2);
    appendDigits(text, '-', unsigned(date.day()), 2);
    appendDigits(text, 'T', clock.hours().count(), 2);
    appendDigits(text, ':', clock.minutes().count(), 2);
    appendDigits(text, ':', clock.seconds().count(), 2);
    appendDigits(text, '.', clock.subseconds().count() / (fraction == Fraction::Millis ? 1000 : 1),
                 int(fraction));
    return text += 'Z';
}

std::optional<Timestamp> parseTime(std::string_view text)
{
    TimeReader reader(trimmed(text));
    const year yearPart(reader.number(4, 9999));
    reader.expect("-");
    const month monthPart(unsigned(reader.number(2, 12)));
    reader.expect("-");
    const year_month_day date(yearPart, monthPart, day(unsigned(reader.number(2, 31))));
    if (!date.ok() || yearPart == year(0))
        return std::nullopt;

    Timestamp time = sys_days(date);
    if (reader.take("Tt ")) {
        time += readTimeOfDay(reader);
        time -= readOffset(reader);
    }
    const bool hasFourDigitYear =
        time >= sys_days(year(1) / 1 / 1) && time < sys_days(year(10000) / 1 / 1);
    if (!reader.isValid() || !reader.atEnd() || !hasFourDigitYear)
        return std::nullopt;
    return time;
}

} // namespace laneway
