#include "engine/engine.h"

#include "engine/core.h"

namespace laneway {

struct Engine::Private {
    EngineOptions options;
    QThread thread;
    /// These three belong to `thread`.
    QObject home;
    std::unique_ptr<Core> core;
    bool isWanted = true;

    QCoro::Task<Result<>> start(DatabaseOptions database)
    {
        core = std::make_unique<Core>(options, std::move(database));
        if (!isWanted)
            core->stopWaiting();
        co_return co_await core->start();
    }

    template <typename T>
    QCoro::Task<T> timed(std::string_view operation, Instant began, QCoro::Task<T> task) const
    {
        T result = co_await task;
        core->context.meters.time({Series::Family::Operation, {operation}}, now() - began);
        co_return result;
    }

    QCoro::Task<std::vector<PushOutcome>> push(Uuid tenant,
                                               const std::vector<PartitionPush> &pushes) const
    {
        const std::string firstQueue = pushes.empty() ? "" : pushes.front().queue;
        const auto start = [&](std::size_t i) { return core->pusher.push(tenant, pushes[i]); };
        std::vector<PushOutcome> outcomes = co_await allOf(pushes.size(), start);
        const QueuePtr queue = core->catalog.peek(tenant, firstQueue);
        const Subject subject = queue ? Subject{.queueId = queue->id} : Subject{.tenant = tenant};
        ++core->context.meters.of(subject)[Counter::PushRequests];
        co_return outcomes;
    }

    /// Unlike the others, it may be called on any thread.
    QCoro::Task<Result<bool>> hasOption(Uuid tenant, std::string queue, bool QueueOptions::*option);

    QCoro::Task<Result<>> stop() const
    {
        if (core)
            co_await core->stop();
        co_return Done{};
    }
};

Engine::Engine(EngineOptions options) : d(std::make_unique<Private>())
{
    d->options = std::move(options);
    d->thread.setObjectName("engine");
    d->home.moveToThread(&d->thread);
    d->thread.start();
}

Engine::~Engine()
{
    QMetaObject::invokeMethod(
        &d->home,
        [this, owner = QThread::currentThread()] {
            d->core.reset();
            d->home.moveToThread(owner);
        },
        Qt::BlockingQueuedConnection);
    d->thread.quit();
    d->thread.wait();
}

QCoro::Task<Result<>> Engine::start(DatabaseOptions database)
{
    return runOn(&d->home, [this, own = std::move(database)] { return d->start(own); });
}

void Engine::stopWaiting()
{
    QMetaObject::invokeMethod(&d->home, [this] {
        d->isWanted = false;
        if (d->core)
            d->core->stopWaiting();
    });
}

QCoro::Task<Result<>> Engine::stop()
{
    return runOn(&d->home, [this] { return d->stop(); });
}

QCoro::Task<std::vector<PushOutcome>> Engine::push(Uuid tenant,
                                                   const std::vector<PartitionPush> &pushes)
{
    return runOn(&d->home, [this, tenant, began = now(), &pushes] {
        return d->timed("push", began, d->push(tenant, pushes));
    });
}

QCoro::Task<Result<Delivery>> Engine::pop(PopRequest request)
{
    return runOn(&d->home, [this, own = std::move(request)]() mutable {
        return d->core->popper.pop(std::move(own));
    });
}

QCoro::Task<std::vector<Result<AckOutcome>>> Engine::ack(Uuid tenant, std::vector<AckSet> sets)
{
    return runOn(&d->home, [this, tenant, began = now(), own = std::move(sets)]() mutable {
        const auto start = [this, tenant, &own](std::size_t i) {
            return d->core->acker.ack(tenant, std::move(own[i]), i == 0);
        };
        return d->timed("ack", began, allOf(own.size(), start));
    });
}

QCoro::Task<Result<TransactionOutcome>> Engine::transact(Transaction transaction)
{
    return runOn(&d->home, [this, began = now(), own = std::move(transaction)]() mutable {
        return d->timed("transaction", began, d->core->transactor.transact(std::move(own)));
    });
}

void Engine::expectDue(std::chrono::milliseconds delay)
{
    QMetaObject::invokeMethod(&d->home, [this, delay] { d->core->movers.expectDue(delay); });
}

QCoro::Task<Result<bool>> Engine::dedupsByContent(Uuid tenant, std::string queue)
{
    return d->hasOption(tenant, std::move(queue), &QueueOptions::dedupByContent);
}

QCoro::Task<Result<bool>> Engine::encrypts(Uuid tenant, std::string queue)
{
    return d->hasOption(tenant, std::move(queue), &QueueOptions::encryptionEnabled);
}

QCoro::Task<Result<bool>> Engine::Private::hasOption(Uuid tenant, std::string queue,
                                                     bool QueueOptions::*option)
{
    Catalog &catalog = core->catalog;
    Result<QueuePtr> found = catalog.peek(tenant, queue);
    const auto lookUp = [&] { return catalog.open(tenant, queue, Catalog::IfMissing::Skip); };
    if (!*found)
        found = co_await runOn(&home, lookUp);
    if (!found)
        co_return found.error().beforeWriting();
    co_return *found != nullptr && (*found)->options.*option;
}

QCoro::Task<Result<>> Engine::catchUp()
{
    return runOn(&d->home, [this] { return d->core->tail.catchUp(); });
}

Pool &Engine::adminPool()
{
    return d->core->context.adminPool;
}

Pool &Engine::messagePool()
{
    return d->core->context.messagePool;
}

const EngineOptions &Engine::options() const
{
    return d->options;
}

const PartitionIds &Engine::partitionIds() const
{
    return d->core->partitionIds;
}

Uuid Engine::cellId() const
{
    return d->core->cellId;
}

Meters &Engine::meters()
{
    return d->core->context.meters;
}

Uuid Engine::brokerId() const
{
    return d->core->context.brokerId;
}

int Engine::waitingPops() const
{
    return d->core->popper.waitingCount();
}

} // namespace laneway
