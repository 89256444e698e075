#pragma once

#include "support/cellfixture.h"

namespace laneway::test {

/// A cell, and the steps of previewing and applying an action. They go to broker `a`, so that a
/// test sees the other's reaction on `b`.
class ActionFixture : public CellFixture
{
protected:
    /// The pop query of a group that reads from the beginning.
    static QString as(const QString &group, const QString &more = {});
    /// The value of one of a preview's or operation's effects.
    static qint64 effect(const Json &subject, const QString &name);
    /// All of a preview's warnings as one string.
    static Json warnings(const Json &preview) { return preview["warnings"].each("text"); }

    /// A request for an action on `queue`.
    [[nodiscard]] Json request(const QString &action, const Json &inputs = object()) const;
    Json preview(const Json &body, Caller caller = Caller::current()) const;
    /// Applies a preview, typing its name if it asks for one.
    [[nodiscard]] Response start(const Json &preview) const;
    /// The same, and gives the operation once it has ended.
    Json apply(const Json &preview, Caller caller = Caller::current()) const;
    /// Previews and applies. It must end as done.
    Json act(const Json &body, Caller caller = Caller::current()) const;
    static Json ended(const ApiClient &broker, const Json &id, Caller caller = Caller::current());

    /// The audit records of `queue`, newest first.
    [[nodiscard]] Json audit() const;
    /// Everything that `b` gives a group, sorted.
    [[nodiscard]] QString drained(const QString &group) const;
    /// Begins a pop on `b` that waits.
    [[nodiscard]] HttpConnection parked(const QString &group) const;
    /// Pushes one message to each of the partitions p0, p1...
    void fillPartitions(int count, const QString &id = "m") const;
};

} // namespace laneway::test
