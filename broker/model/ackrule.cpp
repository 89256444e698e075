#include "model/ackrule.h"

#include "model/text.h"

#include <algorithm>
#include <cmath>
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

std::chrono::milliseconds RetryPolicy::backoff(int failures, double jitter) const
{
    if (backoffMs == 0)
        return {};
    const double nominal = backoffMs * std::pow(backoffMultiplier, std::max(failures - 1, 0));
    const double waitMs = std::min<double>(nominal * (1 + 0.2 * jitter), backoffMaxMs);
    return std::chrono::milliseconds(std::int64_t(waitMs));
}

int DeliveryCounts::of(std::int64_t offset) const
{
    int deliveries = 0;
    for (const auto &[end, batches] : batchesByEnd)
        deliveries += offset < end ? batches : 0;
    return deliveries;
}

AckEffect effectOfExhaustion(const RetryPolicy &policy)
{
    if (policy.holdsWhenExhausted)
        return AckEffect::Held;
    return policy.keepsDeadLetters ? AckEffect::DeadLettered : AckEffect::Dropped;
}

AckDecision decideAcks(const Cursor &cursor, const RetryPolicy &policy,
                       std::span<const PlacedAck> acks, const DeliveryCounts &deliveries)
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
    const bool isFailure = signalStatus == AckStatus::Failed;
    const bool isExhausted =
        (isFailure && cursor.failures >= policy.retryLimit)
        || (policy.maxDeliveries > 0 && deliveries.of(signalOffset) >= policy.maxDeliveries);
    AckEffect &effect = decision.effects[*decision.signal];
    if (signalStatus == AckStatus::DeadLetter)
        effect = AckEffect::DeadLettered;
    else if (isExhausted)
        effect = effectOfExhaustion(policy);

    if (effect == AckEffect::Applied)
        after.failures += isFailure ? 1 : 0;
    else if (effect == AckEffect::Held)
        after.next = signalOffset;
    else
        after = {.next = signalOffset + 1};
    return decision;
}

} // namespace laneway
