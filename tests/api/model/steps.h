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
};

struct PushItem {
    QString partition;
    QString id;
    /// Unique, so that it tells apart messages that share an id.
    int payload = 0;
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

struct AckItem {
    QString id;
    AckStatus status = AckStatus::Completed;
    QString error;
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

/// Time has passed.
struct ExpiryStep {
};

using Step =
    std::variant<PushStep, PopStep, AckStep, ExtendStep, TransactionStep, SeekStep, ExpiryStep>;

/// What a pop gave from one partition.
struct Delivery {
    QString group;
    QString partition;
    QString lease;
    std::vector<PushItem> messages;
};

} // namespace laneway::test
