#pragma once

#include "support/cellfixture.h"

namespace laneway::test {

inline constexpr int hourMs = 3'600'000;

/// A cell, and the steps that the suites of delivery control share. Steps that change something go
/// to broker `a`, so that a test sees the other's reaction on `b`.
class ControlFixture : public CellFixture
{
protected:
    /// The pop query of a group that reads from the beginning.
    static QString as(const QString &group, const QString &more = {});
    static QString timeIn(Milliseconds time);

    [[nodiscard]] QString queuePath() const { return "resources/queues/" + encoded(queue); }
    [[nodiscard]] QString popPath(const QString &query) const;
    [[nodiscard]] QString groupPath(const QString &group) const;
    [[nodiscard]] QString cursorPath(const QString &group, const QString &partition) const;

    /// Pushes one message with more fields, and gives its result.
    Json pushWith(const QString &partition, const QString &id, const Json &fields,
                  Caller caller = Caller::current()) const;
    /// A POST with no body, which must succeed.
    Json order(const QString &path, Caller caller = Caller::current()) const;
    Json change(const QString &group, const Json &settings,
                Caller caller = Caller::current()) const;
    [[nodiscard]] Json settings(const QString &group, Caller caller = Caller::current()) const;

    /// A pop on `b` that waits for messages.
    Popped await(const QString &query, Caller caller = Caller::current()) const;
    /// Whether a pop finds nothing on either broker.
    [[nodiscard]] bool isQuiet(const QString &query) const;
    /// Answers the first message of a pop with `status` and more fields, and gives the result.
    Json reject(const Popped &popped, const QString &status, const Json &fields = object()) const;
    [[nodiscard]] bool restartBoth() { return a.stop() && b.restart() && a.restart(); }
};

} // namespace laneway::test
