#include "gateway/stocktaker.h"

#include "gateway/log.h"
#include "gateway/upstream.h"
#include "model/json.h"

namespace laneway::gateway {
namespace {

using namespace std::chrono_literals;

/// A cluster that has been idle this long is no longer measured, and its buckets are full again.
constexpr auto ledgerLifetime = 1h;

} // namespace

Stocktaker::Stocktaker(const GatewayOptions &options, Pool &database, QObject &home,
                       std::stop_token shutdown)
    : m_options(options), m_database(database), m_home(home), m_shutdown(std::move(shutdown))
{
}

QCoro::Task<Result<>> Stocktaker::complete(std::shared_ptr<Ledger> ledger,
                                           Holdings::Assessment assessment)
{
    std::vector<std::optional<std::string>> queues(1);
    if (!assessment.lacksQueues)
        queues.assign(assessment.lacksPartitionsOf.begin(), assessment.lacksPartitionsOf.end());
    const auto listOne = [&](std::size_t i) { return list(ledger, queues[i]); };
    const auto listAll = [&] { return allOf(queues.size(), listOne); };
    const std::vector<Result<std::int64_t>> listed = co_await runOn(&m_home, listAll);
    for (const Result<std::int64_t> &each : listed) {
        if (!each)
            co_return each.error();
    }
    co_return Done{};
}

QCoro::Task<Result<std::int64_t>> Stocktaker::list(std::shared_ptr<Ledger> ledger,
                                                   std::optional<std::string> queue)
{
    std::unique_lock lock(ledger->mutex);
    const std::shared_ptr<const Cluster> cluster = ledger->cluster;
    lock.unlock();
    const std::string key = cluster->id.toString() + (queue ? '/' + *queue : "");
    return m_listings.run(key, [this, own = std::move(ledger), cluster, name = std::move(queue)] {
        return fetch(own, cluster, name);
    });
}

QCoro::Task<Result<std::int64_t>> Stocktaker::fetch(std::shared_ptr<Ledger> ledger,
                                                    std::shared_ptr<const Cluster> cluster,
                                                    std::optional<std::string> queue)
{
    Errand errand{.cluster = *cluster,
                  .caller = "gateway",
                  .role = "read-only",
                  .target = "/api/v1/resources/queues",
                  .timeout = m_options.upstreamTimeout,
                  .isRepeatable = true,
                  .shutdown = m_shutdown};
    if (queue)
        appendEncoded(errand.target += '/', *queue);
    const Instant began = now();
    const Result<Reply> reply = co_await sendToCell(errand, m_options);
    if (!reply)
        co_return reply.error();
    const Result<JsonDocument> body = JsonDocument::parse(reply->body);
    const bool isMissing = queue && (reply->status == 404 || reply->status == 400);
    if (!body || (reply->status != 200 && !isMissing))
        co_return Error::unavailable("its broker answered " + std::to_string(reply->status));

    std::vector<std::string> names;
    std::int64_t bytes = 0;
    for (const JsonValue entry : body->root()[queue ? "partitions" : "queues"]) {
        names.emplace_back(entry["name"].text());
        bytes += entry["retainedBytes"].toInteger().value_or(0);
    }
    const std::lock_guard lock(ledger->mutex);
    queue ? ledger->holdings.setPartitions(*queue, names, began)
          : ledger->holdings.setQueues(names, began);
    co_return bytes;
}

QCoro::Task<> Stocktaker::measure(std::shared_ptr<Ledger> ledger, Uuid cluster)
{
    const Result<std::int64_t> bytes = co_await list(ledger, std::nullopt);
    Result<Rows> recorded = bytes ? Error() : bytes.error();
    if (bytes)
        recorded = co_await m_database.query("SELECT laneway_gateway.record_storage($1, $2)",
                                             cluster, *bytes);
    if (!recorded)
        qCDebug(logGateway, "Cannot measure cluster %s: %s", cluster.toString().c_str(),
                recorded.error().message.c_str());
    const std::lock_guard lock(ledger->mutex);
    ledger->measuredAt = now();
}

QCoro::Task<> Stocktaker::run(Ledgers &ledgers, Background &background, Alarms &alarms)
{
    while (!background.isStopping()) {
        // Each on its own, so that a cell that does not answer delays no other.
        for (const std::shared_ptr<Ledger> &ledger : ledgers.usedSince(now() - ledgerLifetime)) {
            std::unique_lock lock(ledger->mutex);
            const bool isDue = ledger->measuredAt == Instant()
                               || ledger->measuredAt <= now() - m_options.storageInterval;
            if (!ledger->cluster || !ledger->cluster->plan.retainedBytes || !isDue)
                continue;
            ledger->measuredAt = Instant::max();
            const Uuid cluster = ledger->cluster->id;
            lock.unlock();
            background.add(measure(ledger, cluster));
        }
        co_await alarms.sleep(std::min<std::chrono::milliseconds>(m_options.storageInterval, 2s));
    }
}

} // namespace laneway::gateway
