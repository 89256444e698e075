#include "demo/shop.h"

#include "model/jsonwriter.h"

#include <array>
#include <cmath>

namespace laneway::demo {
namespace {

using namespace std::chrono_literals;

struct QueuePlan {
    std::string_view name;
    std::string_view space;
    std::string_view task;
    int retryLimit = 3;
    int backoffMs = 0;
    std::string_view onExhausted = "deadLetter";
};

constexpr auto queuePlans = std::to_array<QueuePlan>({
    {queues::orders, "storefront", "checkout"},
    {queues::emails, "storefront", "notify", 1, 5000},
    {queues::payments, "finance", "charge", 2, 4000},
    {queues::sales, "finance", "report"},
    {queues::revenue, "finance", "report"},
    {queues::shipments, "warehouse", "ship"},
    {queues::stock, "warehouse", "count", 1, 0, "hold"},
});

/// Each comes after those that feed it.
constexpr auto services = std::to_array<Service>({
    {queues::orders, "billing", "billing", &Trade::bill, 3, 50, 3s},
    {queues::orders, "fulfilment", "packer", &Trade::fulfil, 2, 50, 2s, 5},
    {queues::orders, "analytics", "warehouse-etl", nullptr, 1, 8, 4s, 30, true},
    {queues::payments, "charger", "charger", &Trade::charge, 2, 50, 3s},
    {queues::shipments, "label-printer", "printer", &Trade::printLabel},
    {queues::stock, "stock-sync", "stock-sync", &Trade::syncStock, 1, 100},
    {queues::emails, {}, "mailer", &Trade::sendEmail},
});

constexpr int pastOrders = 800;
constexpr int pastCarts = 40;
constexpr int retentionSeconds = 3600;
constexpr int deadLetterRetentionSeconds = 86'400;

std::string configuration(const QueuePlan &plan)
{
    JsonWriter json;
    json.beginObject()
        .field("queue", plan.name)
        .field("namespace", plan.space)
        .field("task", plan.task);
    json.key("options")
        .beginObject()
        .field("leaseTime", 30)
        .field("retryLimit", plan.retryLimit)
        .field("retryBackoffMs", plan.backoffMs)
        .field("onExhausted", plan.onExhausted)
        .field("retentionEnabled", true)
        .field("retentionSeconds", retentionSeconds)
        .field("dedupWindowSeconds", retentionSeconds)
        .field("traceRetentionSeconds", retentionSeconds)
        .field("deadLetterRetentionSeconds", deadLetterRetentionSeconds);
    return json.endObject().endObject().take();
}

} // namespace

Shop::Shop(Session &session) : m_session(session), m_trade(m_outbox), m_revenue(session)
{
    for (const Service &service : services) {
        for (int number = 1; number <= service.workers; ++number)
            m_workers.emplace_back(service, number, session, m_trade);
    }
}

/// Configures the queues that are missing, or that a push made again without retention after they
/// were deleted. Options that the user has changed stay.
QCoro::Task<bool> Shop::keepHouse()
{
    for (const QueuePlan &plan : queuePlans) {
        const std::string target =
            "/api/v1/resources/queues/" + std::string(plan.name) + "?limit=1";
        const auto queue = co_await m_session.get(target);
        if (!queue)
            co_return false;
        if ((*queue)["namespace"].text() == plan.space)
            continue;
        const auto configured = co_await m_session.post("/api/v1/configure", configuration(plan));
        if (!configured)
            co_return false;
    }
    m_trade.placePoisonOrder();
    m_trade.publishSettings();
    co_return co_await m_revenue.declare();
}

QCoro::Task<bool> Shop::makePast()
{
    m_hasPast = true;
    m_trade.setBadDay(true);
    m_trade.placeOrders(pastOrders);
    m_trade.abandonCarts(pastCarts);
    bool isWell = true;
    for (auto worker = m_workers.begin(); isWell && worker != m_workers.end(); ++worker) {
        isWell = co_await m_outbox.flush(m_session);
        if (isWell && !worker->isSlow())
            isWell = co_await worker->rush();
    }
    m_trade.setBadDay(false);
    m_trade.miscountStock();
    co_return isWell;
}

/// Three to seven orders a second, in waves of a few minutes.
void Shop::admitCustomers(Instant now)
{
    if (now < m_nextCustomers)
        return;
    m_nextCustomers = std::max(m_nextCustomers, now - 1s) + 1s;
    const double time = ++m_secondsOpen;
    m_trade.placeOrders(int(std::lround(5 + 1.5 * std::sin(time / 45) + 0.8 * std::sin(time / 7))));
    if (m_secondsOpen % 10 == 0)
        m_trade.abandonCarts(1);
}

QCoro::Task<> Shop::step()
{
    const Instant now = Instant::clock::now();
    bool isWell = true;
    if (now >= m_nextHousekeeping) {
        isWell = co_await keepHouse();
        if (isWell)
            m_nextHousekeeping = now + 1min;
    }
    if (isWell && !m_hasPast)
        isWell = co_await makePast();
    for (auto worker = m_workers.begin(); isWell && worker != m_workers.end(); ++worker)
        isWell = co_await worker->step();
    if (isWell)
        isWell = co_await m_revenue.step();
    if (isWell) {
        admitCustomers(now);
        co_await m_outbox.flush(m_session);
    }
}

QCoro::Task<> Shop::close()
{
    bool isWell = co_await m_outbox.flush(m_session);
    for (auto worker = m_workers.begin(); isWell && worker != m_workers.end(); ++worker)
        isWell = co_await worker->finish();
}

} // namespace laneway::demo
