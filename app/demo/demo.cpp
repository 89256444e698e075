#include "demo/demo.h"

#include "demo/shop.h"

#include <QTimer>

#include <atomic>

namespace laneway {

struct Demo::Private {
    explicit Private(Endpoint broker) : session(std::move(broker))
    {
        clock.setInterval(std::chrono::milliseconds(500));
        clock.callOnTimeout([this] { tick(); });
    }

    void tick()
    {
        if (!isBusy)
            turn = takeTurn();
    }

    QCoro::Task<> takeTurn()
    {
        isBusy = true;
        if (isWanted) {
            if (!shop)
                shop.emplace(session);
            co_await shop->step();
        } else {
            co_await close();
        }
        isBusy = false;
        if (!isWanted && !shop)
            clock.stop();
    }

    QCoro::Task<> close()
    {
        if (shop)
            co_await shop->close();
        shop.reset();
    }

    demo::Session session;
    std::optional<demo::Shop> shop;
    QTimer clock;
    QCoro::Task<> turn;
    std::atomic<bool> isWanted = false;
    bool isBusy = false;
    bool isFinished = false;
};

Demo::Demo(Endpoint broker) : d(std::make_unique<Private>(std::move(broker))) {}

Demo::~Demo() = default;

bool Demo::isRunning() const
{
    return d->isWanted;
}

void Demo::setRunning(bool isOn)
{
    d->isWanted = isOn;
    QMetaObject::invokeMethod(
        &d->clock,
        [this] {
            if (d->isFinished)
                return;
            d->clock.start();
            d->tick();
        },
        Qt::QueuedConnection);
}

QCoro::Task<> Demo::finish()
{
    d->isFinished = true;
    d->isWanted = false;
    d->clock.stop();
    if (d->isBusy)
        co_await d->turn;
    co_await d->close();
}

} // namespace laneway
