#pragma once

#include "actionfixture.h"

namespace laneway::test {

/// A cell, and the steps of reading what its survey finds. Reads go to broker `b`.
class SurveyFixture : public ActionFixture
{
protected:
    /// An operations route about `queue`.
    [[nodiscard]] QString about(const QString &route, const QString &more = {}) const;
    /// Reads until the value matches `pattern`, as Json::mismatch() judges, and gives it.
    static Json settled(const std::function<Json()> &read, const Json &pattern, Caller caller);
    Json settled(const QString &path, const Json &pattern, Caller caller = Caller::current()) const;

    /// Makes the group, which then has all of `queue` to read, without a pop.
    void subscribe(const QString &group) const;
    /// Gives the first message of a partition to a group, and answers it with `status`.
    void reject(const QString &group, const QString &partition, const QString &status,
                const QString &error = "boom") const;
    /// Has that many leases on a partition expire.
    void crash(const QString &group, const QString &partition, int times) const;
    /// Makes every message of `queue` older.
    void age(int seconds) const;
};

} // namespace laneway::test
