#include "engine/engine.h"

#include "engine/core.h"

namespace laneway {
namespace {

/// Runs `serve` on each item side by side.
template <typename Item, typename Serve>
auto serveEach(std::vector<Item> &items, Serve serve)
{
    std::vector<decltype(serve(Item()))> tasks;
    tasks.reserve(items.size());
    for (Item &item : items)
        tasks.push_back(serve(std::move(item)));
    return allOf(std::move(tasks));
}

} // namespace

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

QCoro::Task<std::vector<PushOutcome>> Engine::push(Uuid tenant, std::vector<PartitionPush> pushes)
{
    return runOn(&d->home, [this, tenant, own = std::move(pushes)]() mutable {
        return serveEach(
            own, [&](PartitionPush push) { return d->core->pusher.push(tenant, std::move(push)); });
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
    return runOn(&d->home, [this, tenant, own = std::move(sets)]() mutable {
        return serveEach(own,
                         [&](AckSet set) { return d->core->acker.ack(tenant, std::move(set)); });
    });
}

QCoro::Task<Result<TransactionOutcome>> Engine::transact(Transaction transaction)
{
    return runOn(&d->home, [this, own = std::move(transaction)]() mutable {
        return d->core->transactor.transact(std::move(own));
    });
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

int Engine::waitingPops() const
{
    return d->core->popper.waitingCount();
}

} // namespace laneway
