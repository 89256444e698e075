#pragma once

#include "api/model/steps.h"

#include <map>
#include <set>

namespace laneway::test {

/// One queue in memory, following the HTTP API's rules and sharing no code with the broker.
class QueueModel
{
public:
    /// A group and a partition.
    using CursorKey = std::pair<QString, QString>;

    /// A message that a pop could be given.
    struct Offered {
        PushItem item;
        int offset = 0;
        int attempt = 0;
    };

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
        std::optional<bool> held = false;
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
        int attempts = 0;
    };

    explicit QueueModel(QueueSettings settings) : m_settings(std::move(settings)) {}

    /// Whether the rules fix what this step would do. Send only those that they do.
    [[nodiscard]] bool decides(const Step &step) const;

    std::vector<PushOutcome> push(const std::vector<PushItem> &items);
    /// Subscribes if need be, and gives all that each partition in the pop's scope could deliver.
    /// Which of them to take is the broker's choice; report it with deliver().
    std::map<QString, std::vector<Offered>> offer(const PopStep &pop);
    void deliver(const PopStep &pop, const Delivery &delivery);
    std::vector<AckOutcome> ack(const AckSet &set);
    /// Returns the number of partitions renewed.
    int extend(const QString &lease);
    TransactionOutcome transact(const TransactionStep &step);
    void seek(const SeekStep &step);
    void pause(const PauseStep &step);
    void limit(const LimitStep &step) { m_leaseLimits[step.group] = step.maxLeases; }
    /// Returns whether the partition was held.
    bool release(const ReleaseStep &step);
    /// Ends short leases, short delays and brief messages.
    void passTime();

    [[nodiscard]] const QueueSettings &settings() const { return m_settings; }
    [[nodiscard]] QStringList partitions() const;
    /// The least and the most that it can be: when hidden messages are passed over is open.
    [[nodiscard]] std::pair<int, int> lag(const QString &group, const QString &partition) const;
    /// Whether a message that the group is never to be given may still be ahead of it.
    [[nodiscard]] bool hasGapsAhead(const QString &group) const;
    [[nodiscard]] const std::set<CursorKey> &pauses() const { return m_pauses; }
    [[nodiscard]] std::vector<CursorKey> holds() const;
    /// Where the next pop will find that a message's last lease has expired.
    [[nodiscard]] std::vector<CursorKey> doomed() const;
    [[nodiscard]] const std::vector<DeadLetter> &deadLetters() const { return m_deadLetters; }
    [[nodiscard]] bool isLive(const QString &lease) const;

private:
    struct Message {
        PushItem item;
        /// Messages of one write share a time.
        int write = 0;
        bool hasExpired = false;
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
        /// By position.
        std::map<int, int> deliveries;
        Delay delay = Delay::None;
        /// The error of the message that the partition is held at.
        std::optional<QString> hold;
        Fence fence = Fence::None;
        /// Whether a delivery or a seek has happened here, so that the cursor must exist.
        bool isUsed = false;

        void release();
    };

    [[nodiscard]] int size(const QString &partition) const;
    [[nodiscard]] std::optional<QString> refusal(const AckSet &set);
    /// Each item's position in reach of the cursor, or -1.
    std::vector<int> resolve(const AckSet &set, const Cursor &cursor);
    [[nodiscard]] bool isBehind(const AckSet &set, const Cursor &cursor, const QString &id) const;
    /// Returns whether the message was given up on.
    bool applySignal(const AckSet &set, const AckItem &signal, int position, Cursor &cursor);
    bool holdsRequiredLease(const AckSet &set, const QStringList &required);

    /// Whether a group is never to be given a message: it has expired, or misses the filter.
    [[nodiscard]] bool isHidden(const QString &group, const Message &message) const;
    [[nodiscard]] bool isPaused(const CursorKey &key) const;
    [[nodiscard]] bool isAtLeaseLimit(const QString &group) const;
    [[nodiscard]] bool isDoomed(const Cursor &cursor) const;
    /// What a pop could take from a cursor, after giving up on a doomed message.
    std::vector<Offered> deliverable(const CursorKey &key, Cursor &cursor);
    /// Holds at a message that has had all its chances, or else passes it.
    void exhaust(const CursorKey &key, int position, const QString &error);
    void pass(const CursorKey &key, int position, const QString &error, bool keepsDeadLetter);

    QueueSettings m_settings;
    std::map<QString, std::vector<Message>> m_partitions;
    std::map<CursorKey, Cursor> m_cursors;
    std::set<QString> m_subscribed;
    /// Groups that have popped or been sought.
    std::set<QString> m_groups;
    /// An empty group or partition stands for all.
    std::set<CursorKey> m_pauses;
    std::map<QString, int> m_leaseLimits;
    std::vector<DeadLetter> m_deadLetters;
    int m_writes = 0;
    /// Set by a step that meets a case the rules leave open.
    bool m_metOpenCase = false;
};

} // namespace laneway::test
