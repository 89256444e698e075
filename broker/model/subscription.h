#pragma once

#include "model/result.h"
#include "model/timestamp.h"

#include <optional>
#include <string_view>

namespace laneway {

/// Where a group asks to start. It counts only where the group has no place yet.
struct Subscription {
    enum class Mode { New, All, FromTime };

    Mode mode = Mode::New;
    /// Set for FromTime alone.
    std::optional<Timestamp> from;

    /// From a pop's `subscriptionMode` and `subscriptionFrom`; an empty one was not given.
    static Result<Subscription> parse(std::string_view group, std::string_view mode,
                                      std::string_view from, Mode fallback);

    /// As stored, and as the API shows it.
    [[nodiscard]] std::string_view modeName() const;
};

} // namespace laneway
