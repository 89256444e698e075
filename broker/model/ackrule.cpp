#include "model/ackrule.h"

#include "model/text.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace laneway {
namespace {

AckEffect effectOf(const Cursor &cursor, const PlacedAck &ack)
{
    if (!ack.offset)
        return AckEffect::Unresolvable;
    if (*ack.offset >= cursor.next)
        return AckEffect::Applied;
    return ack.status == AckStatus::Completed ? AckEffect::Noop : AckEffect::TooLate;
}

} // namespace

std::optional<AckStatus> parseAckStatus(std::string_view text)
{
    const auto is = [text](std::string_view word) { return equalsIgnoringCase(text, word); };
    if (is("completed") || is("success") || is("acked") || is("ok"))
        return AckStatus::Completed;
    if (is("failed"))
        return AckStatus::Failed;
    if (is("retry"))
        return AckStatus::Retry;
    if (is("dlq"))
        return AckStatus::DeadLetter;
    return std::nullopt;
}

AckDecision decideAcks(const Cursor &cursor, const RetryPolicy &policy,
                       std::span<const PlacedAck> acks)
{
    AckDecision decision{.cursor = cursor};
    decision.effects.reserve(acks.size());

    std::pair signal(std::numeric_limits<std::int64_t>::max(), AckStatus::Completed);
    for (const PlacedAck &ack : acks) {
        decision.effects.push_back(effectOf(cursor, ack));
        const std::pair candidate(ack.offset.value_or(0), ack.status);
        if (decision.effects.back() == AckEffect::Applied && ack.status != AckStatus::Completed
            && candidate < signal) {
            signal = candidate;
            decision.signal = decision.effects.size() - 1;
        }
    }
    const auto [signalOffset, signalStatus] = signal;

    Cursor &after = decision.cursor;
    for (const PlacedAck &ack : acks) {
        if (ack.status == AckStatus::Completed && ack.offset && *ack.offset < signalOffset)
            after.next = std::max(after.next, *ack.offset + 1);
    }

    if (!cursor.batchEnd) {
        decision.signal.reset();
        if (after.next > cursor.next)
            after.failures = 0;
        return decision;
    }
    if (!decision.signal) {
        if (after.next >= *cursor.batchEnd)
            after = {.next = after.next};
        return decision;
    }

    after.batchEnd.reset();
    if (signalStatus == AckStatus::Retry)
        return decision;
    if (signalStatus == AckStatus::Failed && cursor.failures < policy.retryLimit) {
        ++after.failures;
        return decision;
    }
    const bool isKept = signalStatus == AckStatus::DeadLetter || policy.keepsDeadLetters;
    decision.effects[*decision.signal] = isKept ? AckEffect::DeadLettered : AckEffect::Dropped;
    after = {.next = signalOffset + 1};
    return decision;
}

} // namespace laneway
