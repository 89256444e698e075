#include "engine/catalog.h"

namespace laneway {
namespace {

constexpr std::size_t mostQueues = 100'000;

std::string keyOf(const Uuid &tenant, std::string_view name)
{
    return std::string(tenant.view()).append(name);
}

} // namespace

QueuePtr Catalog::peek(const Uuid &tenant, std::string_view name) const
{
    const std::string key = keyOf(tenant, name);
    const std::lock_guard lock(m_mutex);
    const auto found = m_queues.find(key);
    return found == m_queues.end() ? nullptr : found->second;
}

QCoro::Task<Result<QueuePtr>> Catalog::open(Uuid tenant, std::string name, IfMissing ifMissing)
{
    if (QueuePtr cached = peek(tenant, name))
        co_return cached;
    const auto lookUpQueue = [&] { return lookUp(tenant, name, ifMissing); };
    // A lookup that began earlier could miss a queue that this caller knows to exist.
    if (ifMissing == IfMissing::Skip)
        co_return co_await lookUpQueue();
    co_return co_await m_creations.run(keyOf(tenant, name), lookUpQueue);
}

QCoro::Task<Result<QueuePtr>> Catalog::lookUp(Uuid tenant, std::string name, IfMissing ifMissing)
{
    const std::uint64_t versionBefore = m_version;
    std::optional<std::string> options;
    if (ifMissing == IfMissing::Create)
        options = QueueOptions::implicit().toJson();
    const Result<Rows> rows = co_await m_context.messagePool.query(
        "SELECT id, options::text FROM laneway.open_queue($1, $2, $3::jsonb)", tenant, name,
        options);
    if (!rows)
        co_return rows.error();
    if (rows->empty()) {
        if (ifMissing == IfMissing::Skip)
            co_return QueuePtr();
        co_return co_await lookUp(tenant, std::move(name), ifMissing);
    }

    const Rows::Row row = (*rows)[0];
    const auto queue = std::make_shared<const QueueInfo>(
        QueueInfo{row["id"].integer(), name, QueueOptions::fromJson(row["options"].text())});
    if (m_queues.size() >= mostQueues)
        forgetAll();
    if (m_version == versionBefore) {
        const std::lock_guard lock(m_mutex);
        m_keys[queue->id] = keyOf(tenant, name);
        m_queues[keyOf(tenant, name)] = queue;
    }
    co_return queue;
}

void Catalog::forget(std::int64_t queueId)
{
    ++m_version;
    const std::lock_guard lock(m_mutex);
    if (const auto key = m_keys.extract(queueId))
        m_queues.erase(key.mapped());
}

void Catalog::forgetAll()
{
    ++m_version;
    const std::lock_guard lock(m_mutex);
    m_queues.clear();
    m_keys.clear();
}

} // namespace laneway
