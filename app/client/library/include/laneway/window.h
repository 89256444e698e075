#pragma once

#include "laneway/record.h"

namespace laneway::client {

struct WindowOptions {
    enum class Late { Drop, Include };

    /// A record's own time, in milliseconds since 1970 or ISO 8601. Without it, windows go by when
    /// the broker stored each message, and the next three options do not apply.
    std::optional<Field> eventTime{};
    /// How far the watermark stays behind the latest event time of its partition.
    Duration allowedLateness{};
    /// For a record behind the watermark. Including it can emit its window a second time.
    Late late = Late::Drop;
    /// Once a partition has had no message for this long, its event time runs on with the clock.
    /// With none, its windows wait for its next message.
    std::optional<Duration> idleAfter{60'000};
    /// How long a window stays open after its end.
    Duration gracePeriod{};
    /// How often to look for windows to close in quiet partitions; zero for never. By default 1 s
    /// for sessions, 30 s for cron windows, and 5 s for the others.
    std::optional<Duration> idleFlush{};
};

/// In UTC. Weeks start on Monday.
enum class Every { Second, Minute, Hour, Day, Week };

/// One member of the object that aggregate() makes. Values that are not numbers are left out.
struct Measure {
    enum class Kind { Count, Sum, Min, Max, Average };

    static Measure count(std::string name) { return {Kind::Count, std::move(name), {}}; }
    static Measure sum(std::string name, const Field &of)
    {
        return {Kind::Sum, std::move(name), of};
    }
    static Measure min(std::string name, const Field &of)
    {
        return {Kind::Min, std::move(name), of};
    }
    static Measure max(std::string name, const Field &of)
    {
        return {Kind::Max, std::move(name), of};
    }
    static Measure average(std::string name, const Field &of)
    {
        return {Kind::Average, std::move(name), of};
    }

    Kind kind;
    std::string name;
    std::optional<Field> of;
};

} // namespace laneway::client
