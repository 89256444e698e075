#pragma once

#include "engine/engine.h"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What operators ask and do. Everything here is scoped by a tenant and runs on the engine's admin
// pool. A string_view argument must stay valid until its task finishes.

namespace laneway {

/// Whose things an operation sees, and the engine it reaches them through.
struct TenantAccess {
    Engine &engine;
    Uuid tenant;
};

/// A name to match exactly; nothing matches any.
using NameFilter = std::optional<std::string_view>;

struct Paging {
    /// Nothing for all the rest.
    std::optional<std::int64_t> limit;
    std::int64_t offset = 0;
};

/// A span of time from `from` to just before `before`. Either end may be open.
struct Period {
    std::optional<Timestamp> from;
    std::optional<Timestamp> before;
};

/// A page ends with the item that takes its users' content past this.
inline constexpr std::int64_t pageBytes = std::int64_t(8) << 20;

template <typename Item>
struct Page {
    std::vector<Item> items;
    /// All that match, on any page.
    std::int64_t total = 0;
    /// Whether pageBytes ended it before its limit.
    bool isTruncated = false;
};

/// Whether a page of `count` items is shorter than its paging and total allow.
[[nodiscard]] bool endsEarly(std::size_t count, std::int64_t total, const Paging &paging);

/// Compact JSON text that the database built.
using Report = QCoro::Task<Result<std::string>>;

/// Runs a statement that gives one `json` value. Null is a NotFound that says `missing`.
Report readReport(Engine &engine, Statement statement, const char *missing = "Not found");

/// Runs a statement that uses laneway.announce(), and waits until this broker has heard it.
QCoro::Task<Result<Rows>> applyChange(Engine &engine, Statement statement);

} // namespace laneway
