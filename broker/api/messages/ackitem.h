#pragma once

#include "api/input.h"
#include "engine/requests.h"
#include "model/jsonwriter.h"

namespace laneway {

/// One ack as a client sent it, on an ack route or in a transaction. It points into the body.
struct AckItem {
    std::optional<std::string_view> transactionId;
    std::optional<std::string_view> partitionId;
    /// Empty if there is none.
    std::string_view leaseId;
    /// A status that is not known, and so counts as failed.
    std::optional<std::string_view> unknownStatus;
    Ack ack;

    static AckItem read(Fields &fields);

    /// Why it names no message, if it does not.
    [[nodiscard]] std::optional<std::string> addressFault() const;
    /// Only without an addressFault(). Zero, which no partition has, for one of another cell.
    [[nodiscard]] std::int64_t partitionKey(const PartitionIds &ids) const;

    /// Writes the members that say what it did, apart from `success` and `error`.
    void writeEffect(JsonWriter &json, AckEffect effect) const;
};

/// An ack's `consumerGroup`.
[[nodiscard]] std::string_view readGroup(Fields &fields);

/// A lease id that is no UUID becomes one that no lease has.
[[nodiscard]] Uuid leaseIdOf(std::string_view text);

/// The texts that clients match.
[[nodiscard]] std::string_view errorText(AckOutcome::Refusal refusal);
/// Nothing for an effect that counts as success.
[[nodiscard]] std::optional<std::string_view> errorText(AckEffect effect);

} // namespace laneway
