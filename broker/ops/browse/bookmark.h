#pragma once

#include "model/result.h"
#include "model/timestamp.h"

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace laneway {

/// How long one call of a scan works before it answers with a bookmark.
inline constexpr std::chrono::milliseconds scanPatience{500};

/// Where a scan goes on: what a reply's `next` and the following request's `after` hold.
struct Bookmark {
    /// From zero to `highest`.
    std::vector<std::int64_t> numbers;
    std::string name;

    /// Small enough to be added to, and to be a time in microseconds.
    static constexpr std::int64_t highest = std::int64_t(1) << 57;

    /// Refuses text that text() did not make from `count` numbers.
    static Result<Bookmark> read(std::string_view text, std::size_t count);
    /// What read() refuses with.
    static Error refusal();

    /// Safe in a URL as it stands.
    [[nodiscard]] std::string text() const;
};

} // namespace laneway
