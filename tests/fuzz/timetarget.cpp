// Times, as programs send them and as people type them. The input is a time and then a zone, a
// line each.

#include "fuzz/fuzztarget.h"
#include "model/text.h"
#include "ops/typedtime.h"

namespace laneway::test {
namespace {

/// Whatever is accepted can be shown, and what is shown means the same.
void checkShown(Timestamp time)
{
    require(parseTime(formatTime(time, Fraction::Micros)) == time);
}

void check(std::string_view input)
{
    const std::string_view text = takeLine(input);
    if (const std::optional<Timestamp> time = parseTime(text))
        checkShown(*time);

    const Timestamp now(std::chrono::seconds(1'800'000'000));
    const Result<Timestamp> typed = readTypedTime("from", text, input, now);
    if (typed)
        checkShown(*typed);
    else
        require(!typed.error().message.empty());
}

std::vector<std::string> seeds()
{
    return {
        "2027-01-05T09:00:00.123456+01:00",
        "2027-01-05",
        "2027-03-28 02:30\nEurope/Rome",
        "1h30m ago",
        "-15 min",
        "yesterday 9:05 pm\nAmerica/New_York",
        "Tue, 5 Jan 2027 09:00:00 GMT",
        "January 5th, 2027 at noon CET",
        "25.12.2026 14:00 UTC+5:30",
        "05/Jan/2027:09:00:00 +0100",
        "1800000000123",
    };
}

} // namespace

const FuzzTarget timeTarget{"time", check, seeds};

} // namespace laneway::test
