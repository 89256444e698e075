#include "model/subscription.h"

#include "model/names.h"
#include "model/text.h"

namespace laneway {

Result<Subscription> Subscription::parse(std::string_view group, std::string_view mode,
                                         std::string_view from, Mode fallback)
{
    if (group == queueModeGroup)
        return Subscription{Mode::All};

    from = trimmed(from);
    if (equalsIgnoringCase(from, "now"))
        return Subscription{Mode::New};
    if (!from.empty()) {
        if (const std::optional<Timestamp> time = parseTime(from))
            return Subscription{Mode::FromTime, time};
        return Error::invalid("subscriptionFrom must be `now` or an ISO 8601 time, such as "
                              "2027-01-05T09:00:00Z");
    }

    mode = trimmed(mode);
    if (mode.empty())
        return Subscription{fallback};
    for (const std::string_view spelling : {"new", "new-only", "new_only", "newonly"}) {
        if (equalsIgnoringCase(mode, spelling))
            return Subscription{Mode::New};
    }
    return Subscription{Mode::All};
}

std::string_view Subscription::modeName() const
{
    return mode == Mode::New ? "new" : mode == Mode::All ? "all" : "timestamp";
}

} // namespace laneway
