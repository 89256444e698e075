#pragma once

#include "support/cellfixture.h"

namespace laneway::test {

/// A cell, and the steps that several suites of the administration routes share.
class AdminFixture : public CellFixture
{
protected:
    /// The pop query of a group that reads from the beginning.
    static QString fromStart(const QString &group, int batch = 100);
    static QString address(const QString &partitionId, const QString &transactionId);

    /// Completes the next `count` messages of a partition of `queue`.
    void consume(const QString &group, const QString &partition, int count) const;
    /// Sends the next message of `queue` to a group's dead letters, and gives its address.
    QString deadLetter(const QString &group, const QString &error = "boom") const;
    /// Moves the times of all that `queue` holds into the past.
    void age(int seconds) const;

    [[nodiscard]] Json detail() const { return b.getJson("resources/queues/" + encoded(queue)); }
    [[nodiscard]] Json browse(const QString &query = {}) const;
    /// A group's entry for `queue` in the list of groups; missing if there is none.
    [[nodiscard]] Json groupEntry(const QString &group) const;
};

} // namespace laneway::test
