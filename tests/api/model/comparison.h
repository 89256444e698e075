#pragma once

#include "api/model/generator.h"
#include "support/apiclient.h"

#include <array>

namespace laneway::test {

/// Applies one random sequence of steps to a queue of a cell and to the model, and compares them.
/// After the first difference it does nothing more.
class Comparison
{
public:
    Comparison(quint32 seed, std::array<const ApiClient *, 2> brokers);
    Q_DISABLE_COPY_MOVE(Comparison)

    void runSteps(int count);
    /// Starts one-second leases, delays and lifetimes. Let them run out, then call expire() before
    /// anything else.
    void runTimedSteps();
    void expire();
    /// Compares the dead letters, and each group's lag and holds.
    void compareTotals();

    /// Empty while the two agree.
    [[nodiscard]] const QString &difference() const { return m_difference; }
    /// Every request and reply, a line each.
    [[nodiscard]] const QStringList &history() const { return m_history; }

private:
    void run(const Step &step);
    void apply(const PushStep &step);
    void apply(const PopStep &step);
    void apply(const AckStep &step);
    void apply(const ExtendStep &step);
    void apply(const TransactionStep &step);
    void apply(const SeekStep &step);
    void apply(const PauseStep &step);
    void apply(const LimitStep &step);
    void apply(const ReleaseStep &step);
    void apply(const ExpiryStep &step);

    /// Sends to either broker. With a body it is a POST.
    Response send(const QString &path, const Json &body = {});
    /// The reply's body, which must come with `status`.
    Json exchange(int status, const QString &path, const Json &body = {});
    void require(bool holds, const QString &otherwise);
    void requireMatch(const Json &actual, const Json &pattern);

    [[nodiscard]] std::vector<Json> render(const std::vector<PushItem> &items) const;
    [[nodiscard]] std::vector<Json> render(const std::vector<AckSet> &sets) const;
    [[nodiscard]] QString popPath(const PopStep &step) const;
    /// The path of a group, the queue, or a partition of either. An empty name stands for all.
    [[nodiscard]] QString pathOf(const QString &group, const QString &partition) const;
    /// Checks that the broker could choose `messages` out of `offered`, and splits them.
    std::vector<Delivery> checkChoice(const PopStep &step, const Json &reply,
                                      std::map<QString, std::vector<QueueModel::Offered>> offered);
    void checkMessageId(const QueueModel::PushOutcome &outcome, const Json &messageId);

    std::array<const ApiClient *, 2> m_brokers;
    QString m_queue = uniqueName();
    std::vector<Delivery> m_deliveries;
    Generator m_generator;
    QueueModel m_model;

    // What only the broker can choose.
    std::map<QString, Json> m_partitionIds;
    std::map<int, Json> m_messageIds;
    std::map<int, Json> m_messageTimes;

    QStringList m_history;
    QString m_difference;
};

} // namespace laneway::test
