#pragma once

#include "support/cellfixture.h"

namespace laneway::test {

/// JSON text written with single quotes for double ones.
QByteArray jsonText(const QString &text);
Json json(const QString &text);

/// A cell, and the steps that the suites of key/value and streams share. The name in `queue` is
/// also the test's namespace.
class StateFixture : public CellFixture
{
protected:
    /// An operation in the test's namespace, with the members of `more`: "'expect':0".
    [[nodiscard]] Json op(const QString &name, const QString &key, const QString &more = {}) const;
    /// These write for ever.
    [[nodiscard]] Json put(const QString &key, const Json &value, const QString &more = {}) const;
    [[nodiscard]] Json incr(const QString &key, const Json &delta, const QString &more = {}) const;

    /// The results of a call.
    static Json kv(const ApiClient &broker, const Json &operations);
    /// The result of a call of one operation on broker `a`.
    Json one(const Json &operation) const { return kv(a, array({operation}))[0]; }
    /// The result of a get on broker `b`.
    [[nodiscard]] Json get(const QString &key) const { return kv(b, array({op("get", key)}))[0]; }
    [[nodiscard]] QString path(const QString &key) const { return "kv/" + queue + '/' + key; }

    /// Makes an entry expired, but locked so that it is not pruned while the session lasts.
    [[nodiscard]] SqlSession expire(const QString &key) const;
    [[nodiscard]] const ApiClient &either(int number) const { return number % 2 == 0 ? a : b; }
};

} // namespace laneway::test
