#pragma once

#include "engine/options.h"
#include "model/json.h"
#include "model/jsonwriter.h"
#include "ops/quotaoptions.h"
#include "store/statement.h"

#include <chrono>
#include <optional>
#include <string>

namespace laneway {

/// Why a timer request is refused, in the terms of the timer routes' error body.
struct TimerFault {
    int status = 400;
    /// The body's `error`.
    std::string_view code = "timers_bad_request";
    /// An id such as "timers_delay_required", or prose that starts with "QTIMER".
    std::string reason;
    /// Prose that names the op and its field.
    std::string detail;
    /// What a transaction answers instead of `status`, and its `reason`.
    int transactionStatus = 400;
    std::string_view transactionReason = "bad_request";
};

/// The timer operations of one request, ready for laneway.lock_timers() and apply_timers().
class TimerOps
{
public:
    static constexpr std::size_t mostOps = 256;

    /// Reads a JSON array of ops. After a fault the object is of no use.
    [[nodiscard]] std::optional<TimerFault> read(JsonValue list, const EngineOptions &options,
                                                 std::string_view producerSub = {});
    /// The names must be valid.
    void addCancel(std::string_view queue, std::string_view timerKey,
                   std::optional<std::string_view> transactionId);

    /// A `laneway.timer_op[]`, in request order.
    [[nodiscard]] const Records &records() const { return m_records; }
    [[nodiscard]] int size() const { return m_records.size(); }
    /// Roughly what the records weigh.
    [[nodiscard]] std::size_t bytes() const { return m_bytes; }
    /// The most that they can add to what is stored.
    [[nodiscard]] StateUsage growth() const
    {
        return m_shortestDelay ? StateUsage{size(), std::int64_t(m_bytes)} : StateUsage();
    }
    /// For Engine::expectDue() once the ops have committed. Nothing if all are cancels, which a
    /// pause of scheduling lets through.
    [[nodiscard]] std::optional<std::chrono::milliseconds> shortestDelay() const
    {
        return m_shortestDelay;
    }

private:
    class Reader;

    Records m_records;
    std::size_t m_bytes = 0;
    std::optional<std::chrono::milliseconds> m_shortestDelay;
};

/// Adds the members of one element of what laneway.apply_timers() returned to the open object.
void writeTimerResult(JsonWriter &json, JsonValue result);

} // namespace laneway
