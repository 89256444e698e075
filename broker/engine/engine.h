#pragma once

#include "engine/mint.h"
#include "engine/options.h"
#include "engine/requests.h"
#include "store/pool.h"

#include <QCoroTask>

#include <memory>

namespace laneway {

class Meters;

/// The message path of one broker. It keeps its state on a thread of its own. Once it has started,
/// any thread with an event loop may call it, and each task finishes on the thread that asked.
class Engine
{
public:
    explicit Engine(EngineOptions options);
    ~Engine();

    /// Waits for the database, prepares the schema and joins the cell.
    QCoro::Task<Result<>> start(DatabaseOptions database);
    /// Makes waiting pops answer now, and later ones at once. It also ends a wait in start().
    void stopWaiting();
    /// Leaves the cell. No other task may be running.
    QCoro::Task<Result<>> stop();

    /// One outcome for each push: they succeed or fail one by one. The caller keeps them alive.
    QCoro::Task<std::vector<PushOutcome>> push(Uuid tenant,
                                               const std::vector<PartitionPush> &pushes);
    QCoro::Task<Result<Delivery>> pop(PopRequest request);
    /// One outcome for each set: they succeed or fail one by one.
    QCoro::Task<std::vector<Result<AckOutcome>>> ack(Uuid tenant, std::vector<AckSet> sets);
    QCoro::Task<Result<TransactionOutcome>> transact(Transaction transaction);

    /// A timer or delayed message that was just committed is due after `delay`.
    void expectDue(std::chrono::milliseconds delay);
    /// Whether a queue takes a missing transaction id from the payload. Usually answered at once.
    QCoro::Task<Result<bool>> dedupsByContent(Uuid tenant, std::string queue);
    /// Whether a queue is flagged for encryption. The answer may be a moment old.
    QCoro::Task<Result<bool>> encrypts(Uuid tenant, std::string queue);

    /// Finishes once this broker has seen everything that was committed before the call. Call it
    /// after a statement that used laneway.announce().
    QCoro::Task<Result<>> catchUp();

    /// Connections for administration and browsing, apart from those of the message path.
    [[nodiscard]] Pool &adminPool();
    /// Connections for short statements that consumers wait on.
    [[nodiscard]] Pool &messagePool();

    [[nodiscard]] const EngineOptions &options() const;
    [[nodiscard]] const PartitionIds &partitionIds() const;
    [[nodiscard]] int waitingPops() const;
    /// What this broker has counted.
    [[nodiscard]] Meters &meters();
    /// This broker's key in its cell. Only once it has started.
    [[nodiscard]] Uuid brokerId() const;
    /// Only once it has started.
    [[nodiscard]] Uuid cellId() const;

private:
    struct Private;
    std::unique_ptr<Private> d;
};

} // namespace laneway
