#pragma once

#include <QString>
#include <QStringList>

#include <optional>
#include <variant>
#include <vector>

/// What clients can do to one queue, in terms that the model and the broker both take.
namespace laneway::test {

struct QueueSettings {
    int retryLimit = 3;
    bool keepsDeadLetters = true;
    bool dedup = true;
    /// 0 is off.
    int maxDeliveries = 0;
    bool holds = false;
    /// A group that takes only flagged messages, or none.
    QString filteredGroup;
};

struct PushItem {
    QString partition;
    QString id;
    /// Unique, so that it tells apart messages that share an id.
    int payload = 0;
    /// Whether it has the header that the filtered group wants.
    bool isFlagged = false;
    /// It then expires at the next ExpiryStep.
    bool isBrief = false;
};

struct PushStep {
    std::vector<PushItem> items;
};

struct PopStep {
    QString group;
    /// Empty for the queue route.
    QString partition;
    int batch = 1;
    /// 0 is unlimited.
    int partitions = 1;
    bool autoAck = false;
    bool subscribesToAll = false;
    /// A short lease ends at the next ExpiryStep. Any other outlasts the test.
    bool shortLease = false;
};

/// In rising order of which wins at one position.
enum class AckStatus { Completed, Retry, Failed, Dlq };

/// A short delay ends at the next ExpiryStep, and a long one outlasts the test.
enum class Delay { None, Short, Long };

struct AckItem {
    QString id;
    AckStatus status = AckStatus::Completed;
    QString error;
    Delay delay = Delay::None;
};

struct AckSet {
    QString group;
    QString partition;
    /// Empty for none.
    QString lease;
    std::vector<AckItem> items;
};

/// Sets of one group, each on a different partition.
struct AckStep {
    std::vector<AckSet> sets;
};

struct ExtendStep {
    QString lease;
};

struct TransactionStep {
    std::vector<PushItem> pushes;
    /// Each on a different (partition, group).
    std::vector<AckSet> sets;
    QStringList requiredLeases;
};

struct SeekStep {
    enum class Target { Beginning, End, Message };

    QString group;
    /// Empty for the whole queue.
    QString partition;
    Target target = Target::End;
    /// For Target::Message, the payload of the message whose time is sought.
    int payload = 0;
};

struct PauseStep {
    /// Empty for every group.
    QString group;
    /// Empty for every partition.
    QString partition;
    bool pauses = true;
};

struct LimitStep {
    QString group;
    /// 0 is no limit.
    int maxLeases = 0;
};

struct ReleaseStep {
    enum class Action { Retry, DeadLetter, Skip };

    QString group;
    QString partition;
    Action action = Action::Retry;
};

/// Time has passed.
struct ExpiryStep {
};

using Step = std::variant<PushStep, PopStep, AckStep, ExtendStep, TransactionStep, SeekStep,
                          PauseStep, LimitStep, ReleaseStep, ExpiryStep>;

/// What a pop gave from one partition.
struct Delivery {
    QString group;
    QString partition;
    QString lease;
    std::vector<PushItem> messages;
};

} // namespace laneway::test
