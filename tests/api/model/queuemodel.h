#pragma once

#include "api/model/steps.h"

#include <map>
#include <set>

namespace laneway::test {

/// One queue in memory, following the HTTP API's rules and sharing no code with the broker.
class QueueModel
{
public:
    struct PushOutcome {
        bool isDuplicate = false;
        /// Of the message that stands for the item: itself, or the first with its id.
        int payload = 0;
    };

    /// An empty optional is a value that the rules leave open.
    struct AckOutcome {
        bool success = true;
        /// Part of the error text.
        QString error;
        bool noop = false;
        std::optional<bool> leaseReleased = false;
        std::optional<bool> deadLettered = false;
        std::optional<bool> dropped = false;
    };

    struct TransactionOutcome {
        /// Empty if it committed.
        QString reason;
        std::vector<PushOutcome> pushes;
        std::vector<AckOutcome> acks;
    };

    struct DeadLetter {
        QString group;
        PushItem message;
        QString error;
        int retries = 0;
    };

    explicit QueueModel(QueueSettings settings) : m_settings(settings) {}

    /// Whether the rules fix what this step would do. Send only those that they do.
    [[nodiscard]] bool decides(const Step &step) const;

    std::vector<PushOutcome> push(const std::vector<PushItem> &items);
    /// Subscribes if need be, and gives all that each partition in the pop's scope could deliver.
    /// Which of them to take is the broker's choice; report it with deliver().
    std::map<QString, std::vector<PushItem>> offer(const PopStep &pop);
    void deliver(const PopStep &pop, const Delivery &delivery);
    std::vector<AckOutcome> ack(const AckSet &set);
    /// Returns the number of partitions renewed.
    int extend(const QString &lease);
    TransactionOutcome transact(const TransactionStep &step);
    void seek(const SeekStep &step);
    void expireShortLeases();

    [[nodiscard]] const QueueSettings &settings() const { return m_settings; }
    [[nodiscard]] QStringList partitions() const;
    [[nodiscard]] int lag(const QString &group, const QString &partition) const;
    [[nodiscard]] const std::vector<DeadLetter> &deadLetters() const { return m_deadLetters; }
    [[nodiscard]] bool isLive(const QString &lease) const;

private:
    struct Message {
        PushItem item;
        /// Messages of one write share a time.
        int write = 0;
    };

    struct Cursor {
        /// After a seek, acks need a lease until a pop. Whether an empty pop counts is open.
        enum class Fence { None, Up, Open };

        /// The position of the first unfinished message.
        int next = 0;
        /// One past the outstanding batch, which outlasts an expired lease.
        std::optional<int> batchEnd;
        /// Empty unless live.
        QString lease;
        bool leaseIsShort = false;
        int retries = 0;
        Fence fence = Fence::None;
        /// Whether a delivery or a seek has happened here, so that the cursor must exist.
        bool isUsed = false;

        void release();
    };

    using CursorKey = std::pair<QString, QString>; // Group, partition.

    [[nodiscard]] int size(const QString &partition) const;
    [[nodiscard]] std::optional<QString> refusal(const AckSet &set);
    /// Each item's position in reach of the cursor, or -1.
    std::vector<int> resolve(const AckSet &set, const Cursor &cursor);
    [[nodiscard]] bool isBehind(const AckSet &set, const Cursor &cursor, const QString &id) const;
    /// Returns whether the message was given up on.
    bool applySignal(const AckSet &set, const AckItem &signal, int position, Cursor &cursor);
    bool holdsRequiredLease(const AckSet &set, const QStringList &required);

    QueueSettings m_settings;
    std::map<QString, std::vector<Message>> m_partitions;
    std::map<CursorKey, Cursor> m_cursors;
    std::set<QString> m_subscribed;
    /// Groups that have popped or been sought.
    std::set<QString> m_groups;
    std::vector<DeadLetter> m_deadLetters;
    int m_writes = 0;
    /// Set by a step that meets a case the rules leave open.
    bool m_metOpenCase = false;
};

} // namespace laneway::test
