#pragma once

#include "engine/options.h"
#include "model/json.h"
#include "model/jsonwriter.h"
#include "ops/quotaoptions.h"
#include "store/segment.h"
#include "store/statement.h"

#include <QCoroTask>

#include <chrono>
#include <optional>
#include <string>

namespace laneway {

class Engine;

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

/// The timer operations of one request, ready for laneway.lock_timers() and apply_timers(). It
/// points into the request.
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

    /// Encrypts the messages for the queues that this broker knows to be flagged.
    QCoro::Task<Result<>> encryptFlagged(Engine &engine, Uuid tenant);
    /// For when the database has refused a plain message for `queue`, and so knows better.
    Result<> encryptAll(std::string_view queue);

    /// A `laneway.timer_op[]`, in request order.
    [[nodiscard]] Records records() const;
    [[nodiscard]] int size() const { return int(m_list.size()); }
    /// The most that they can add to what is stored.
    [[nodiscard]] StateUsage growth() const;
    /// For Engine::expectDue() once the ops have committed. Nothing if all are cancels, which a
    /// pause of scheduling lets through.
    [[nodiscard]] std::optional<std::chrono::milliseconds> shortestDelay() const
    {
        return m_shortestDelay;
    }

private:
    class Reader;

    /// A cancel has at most the first three.
    struct Op {
        std::string_view queue;
        std::string_view key;
        std::optional<std::string_view> transactionId;
        std::optional<std::string_view> partition;
        std::optional<std::int64_t> delayMicros;
        std::optional<Uuid> messageId;
        std::optional<std::string_view> producerSub;
        SegmentPtr message;
    };

    std::vector<Op> m_list;
    std::optional<std::chrono::milliseconds> m_shortestDelay;
};

/// Adds the members of one element of what laneway.apply_timers() returned to the open object.
void writeTimerResult(JsonWriter &json, JsonValue result);

} // namespace laneway
