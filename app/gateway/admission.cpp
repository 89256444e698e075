#include "gateway/admission.h"

#include "gateway/log.h"
#include "http/bufferbudget.h"

namespace laneway::gateway {
namespace {

using namespace std::chrono_literals;

/// Enough for a few open consoles, whatever the plan.
constexpr Rate leastConsoleRate{20, 100};
constexpr Rate accountReadRate{5, 100};
constexpr Rate accountChangeRate{1, 60};
constexpr std::size_t rememberedOperations = 256;
/// The queues, then their partitions, and each again if that turned leave into a refusal.
constexpr int mostListings = 4;

std::optional<Rate> rateOf(Limit perSecond, Limit burst)
{
    return perSecond ? std::optional(Rate{*perSecond, burst.value_or(*perSecond)}) : std::nullopt;
}

Reply rateLimited(std::string_view message, std::chrono::seconds wait)
{
    Reply reply = refusal(429, "rate_limited", message);
    reply.headers.emplace_back("Retry-After", std::to_string(wait.count()));
    return reply;
}

} // namespace

Admission::Admission(const GatewayOptions &options, Ledgers &ledgers,
                     std::shared_ptr<const Cluster> cluster)
    : m_options(options), m_cluster(std::move(cluster)), m_ledger(ledgers.of(*m_cluster))
{
    const std::lock_guard lock(m_ledger->mutex);
    m_ledger->cluster = m_cluster;
    m_ledger->usedAt = now();
}

Admission::~Admission()
{
    m_ledger->cell->heldBytes -= m_heldBytes;
    if (!m_promise && !m_isParked)
        return;
    const std::lock_guard lock(m_ledger->mutex);
    if (m_promise)
        m_promise->endedAt = now();
    if (m_isParked) {
        --m_ledger->parkedPops;
        --m_ledger->cell->parkedPops;
    }
}

/// The ledger must be locked.
std::optional<Reply> Admission::refuse(Reply reply)
{
    if (m_options.enforcesPlans)
        return reply;
    if (m_ledger->reportedAt == Instant() || now() - m_ledger->reportedAt > 1min) {
        m_ledger->reportedAt = now();
        qCWarning(logGateway, "Cluster %s would be refused if plans were enforced: %s",
                  m_cluster->slug.c_str(), reply.body.c_str());
    }
    return std::nullopt;
}

std::optional<Reply> Admission::takeRequest(bool isFromConsole)
{
    std::optional<Rate> rate =
        rateOf(m_cluster->plan.requestsPerSecond, m_cluster->plan.requestBurst);
    if (!rate)
        return std::nullopt;
    if (isFromConsole)
        rate = {std::max(rate->perSecond, leastConsoleRate.perSecond),
                std::max(rate->burst, leastConsoleRate.burst)};
    const Instant time = now();
    const std::lock_guard lock(m_ledger->mutex);
    TokenBucket &bucket = isFromConsole ? m_ledger->consoleRequests : m_ledger->requests;
    if (const auto wait = bucket.wait(*rate, 1, time))
        return refuse(rateLimited("request rate limit exceeded", *wait));
    bucket.charge(*rate, 1, time);
    return std::nullopt;
}

QCoro::Task<std::optional<Reply>> Admission::takePlaces(const Places &places,
                                                        Stocktaker &stocktaker)
{
    const Plan &plan = m_cluster->plan;
    if (!plan.queues && !plan.partitionsPerQueue)
        co_return std::nullopt;
    const Instant askedAt = now();
    for (int listings = 0;; ++listings) {
        std::unique_lock lock(m_ledger->mutex);
        Holdings::Assessment assessment = m_ledger->holdings.assess(places, plan, askedAt);
        if (!assessment.isNew)
            co_return std::nullopt;
        if (listings >= mostListings
            || (!assessment.lacksQueues && assessment.lacksPartitionsOf.empty())) {
            if (!assessment.excess.empty())
                co_return refuse(refusal(403, "quota_exceeded", assessment.excess));
            m_promise = m_ledger->holdings.promise(places, plan, now());
            co_return std::nullopt;
        }
        lock.unlock();
        // A cell whose database is away cannot list, but still spools pushes.
        const Result<> listed = co_await stocktaker.complete(m_ledger, std::move(assessment));
        if (!listed)
            listings = mostListings;
    }
}

std::optional<Reply> Admission::takeMessages(std::int64_t count)
{
    const std::optional<Rate> rate =
        rateOf(m_cluster->plan.messagesPerSecond, m_cluster->plan.messageBurst);
    if (!rate)
        return std::nullopt;
    const Instant time = now();
    const std::lock_guard lock(m_ledger->mutex);
    if (const auto wait = m_ledger->messages.wait(*rate, std::max<std::int64_t>(count, 1), time))
        return refuse(rateLimited("message rate limit exceeded", *wait));
    m_ledger->messages.charge(*rate, count, time);
    return std::nullopt;
}

void Admission::chargeMessages(std::int64_t count)
{
    if (const std::optional<Rate> rate =
            rateOf(m_cluster->plan.messagesPerSecond, m_cluster->plan.messageBurst)) {
        const std::lock_guard lock(m_ledger->mutex);
        m_ledger->messages.charge(*rate, count, now());
    }
}

std::optional<Reply> Admission::park()
{
    const std::lock_guard lock(m_ledger->mutex);
    m_isParked = true;
    const int inCluster = ++m_ledger->parkedPops;
    const int inCell = ++m_ledger->cell->parkedPops;
    if (inCluster <= m_cluster->plan.parkedPops.value_or(inCluster)
        && inCell <= m_options.parkedPopsPerCell)
        return std::nullopt;
    return refuse(rateLimited("too many parked consumers", 5s));
}

std::optional<Reply> Admission::holdBody(std::size_t bytes)
{
    // An eighth of the server's budget, so that it takes many stalled cells to hold up the rest.
    const std::size_t share = m_options.http.bufferBudgetBytes / 8;
    if (bytes <= BufferBudget::smallBytes)
        return std::nullopt;
    m_heldBytes = bytes;
    if (m_ledger->cell->heldBytes.fetch_add(bytes) < share)
        return std::nullopt;
    return rateLimited("too many large requests are waiting for this cluster's cell", 1s);
}

bool Admission::noteOperation(const Uuid &id)
{
    const std::lock_guard lock(m_ledger->mutex);
    std::deque<Uuid> &counted = m_ledger->countedOperations;
    if (std::ranges::find(counted, id) != counted.end())
        return false;
    counted.push_back(id);
    if (counted.size() > rememberedOperations)
        counted.pop_front();
    return true;
}

void Admission::noteDeletion()
{
    const std::lock_guard lock(m_ledger->mutex);
    m_ledger->holdings.forget();
}

std::optional<Reply> takeAccountCall(Ledger &ledger, bool isChange)
{
    const Rate rate = isChange ? accountChangeRate : accountReadRate;
    const Instant time = now();
    const std::lock_guard lock(ledger.mutex);
    ledger.usedAt = time;
    TokenBucket &bucket = isChange ? ledger.accountChanges : ledger.accountReads;
    if (const auto wait = bucket.wait(rate, 1, time))
        return rateLimited("request rate limit exceeded", *wait);
    bucket.charge(rate, 1, time);
    return std::nullopt;
}

} // namespace laneway::gateway
