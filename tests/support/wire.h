#pragma once

#include "support/json.h"

/// Pieces of requests and replies. Where a function takes or gives `ids`, they are transaction ids
/// joined by spaces: "a b c".
namespace laneway::test {

inline constexpr const char *queueModeGroup = "__QUEUE_MODE__";
inline constexpr const char *unknownUuid = "01900000-0000-7000-8000-000000000001";

/// A name that this process has not used yet, such as "q17".
QString uniqueName(const QString &prefix = "q");
/// Percent-encoded, for a path segment or a query value.
QString encoded(const QString &text);
/// "m0 m1 m2" for ("m", 3).
QString numberedIds(const QString &prefix, int count);

[[nodiscard]] bool isUuid(const Json &value);
[[nodiscard]] bool isUuidV7(const Json &value);
/// Whether this is a UTC time with that many fractional digits.
[[nodiscard]] bool isTime(const Json &value, int fractionalDigits);
/// How far a time lies ahead of now.
[[nodiscard]] double secondsUntil(const Json &time);

/// A push item whose payload is {"id": id}.
Json pushItem(const QString &queue, const QString &partition, const QString &id);
Json pushItems(const QString &queue, const QString &partition, const QString &ids);
/// Operations of a transaction.
Json pushOperation(const QString &queue, const QString &partition, const QString &ids);
Json ackOperation(const Json &ackItem);

/// The reply to a pop. `body` is missing after a 204.
struct Popped {
    Json body;

    [[nodiscard]] bool isEmpty() const { return body.isMissing(); }
    [[nodiscard]] Json messages() const { return body["messages"]; }
    /// Empty after a 204.
    [[nodiscard]] QString ids() const;
    [[nodiscard]] QString leaseId() const { return body["leaseId"].text(); }
    [[nodiscard]] QString partitionId() const { return body["partitionId"].text(); }
    [[nodiscard]] QString group() const { return body["consumerGroup"].text(); }

    /// An ack of `id` with this lease and group. An id that was not delivered is addressed to the
    /// first partition.
    [[nodiscard]] Json ackItem(const QString &id, const QString &status = "completed") const;
};

} // namespace laneway::test
