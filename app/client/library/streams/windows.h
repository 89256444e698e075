#pragma once

#include "laneway/json.h"

#include <map>
#include <optional>

namespace laneway::client::detail {

/// A partition's stored state, by key.
using StateRows = std::map<std::string, Json>;
/// What to write to it; nothing deletes the row.
using StateChanges = std::map<std::string, std::optional<Json>>;

/// How time is cut into windows. Times are milliseconds, since 1970 where they are moments.
struct WindowRule {
    /// Starts the key of each window's row.
    std::string tag{};
    /// For a session, the gap.
    std::int64_t sizeMs = 0;
    /// From one start to the next. Zero for sessions.
    std::int64_t slideMs = 0;
    /// A moment at which a window starts.
    std::int64_t originMs = 0;
    std::int64_t graceMs = 0;
    bool usesEventTime = false;
    std::int64_t latenessMs = 0;
    bool includesLate = false;

    [[nodiscard]] bool isSession() const { return slideMs == 0; }
};

struct Window {
    std::string key;
    std::int64_t startMs = 0;
    std::int64_t endMs = 0;
    Json accumulated;
};

/// The windows of one partition over one batch. It has no clock and does no I/O.
class Windows
{
public:
    using Fold = std::function<Json(const Json &)>;

    /// `rule` must outlive it.
    Windows(const WindowRule &rule, const StateRows &rows, std::optional<std::int64_t> watermarkMs);

    /// Folds a record into each window that holds its time, where a new one begins as `initial`.
    /// Returns false if it is dropped as late.
    bool add(const std::string &key, std::int64_t timeMs, const Json &initial, const Fold &fold);
    /// Moves the watermark as the records added allow, and closes what it passes.
    void endBatch();
    /// Closes what is over by `clockMs`. The watermark moves only as far as that takes.
    void closeUntil(std::int64_t clockMs);

    [[nodiscard]] std::optional<std::int64_t> watermarkMs() const { return m_watermarkMs; }
    /// The watermark that would close the next window; nothing if none is open.
    [[nodiscard]] std::optional<std::int64_t> nextClosingMs() const;
    /// By their ends.
    [[nodiscard]] const std::vector<Window> &closed() const { return m_closed; }
    [[nodiscard]] StateChanges changes() const;

private:
    struct Open {
        Window window;
        bool isChanged = false;
    };

    [[nodiscard]] std::string rowKey(std::string_view place, const std::string &key) const;
    [[nodiscard]] std::int64_t closingMs(const Window &window) const;
    [[nodiscard]] Json rowOf(const Window &window) const;
    Window &sessionOf(const std::string &key, std::int64_t timeMs, const Json &initial);

    const WindowRule &m_rule;
    std::optional<std::int64_t> m_watermarkMs;
    std::optional<std::int64_t> m_latestMs;
    /// By the keys of their rows.
    std::map<std::string, Open> m_open;
    std::vector<std::string> m_storedKeys;
    std::vector<Window> m_closed;
};

} // namespace laneway::client::detail
