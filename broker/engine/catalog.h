#pragma once

#include "engine/context.h"
#include "engine/support/singleflight.h"
#include "model/queueoptions.h"

#include <mutex>

namespace laneway {

/// A queue as this broker last saw it. SQL reads the options that decide what is stored or
/// delivered for itself, so stale ones cost only time.
struct QueueInfo {
    std::int64_t id = 0;
    std::string name;
    QueueOptions options;
};

using QueuePtr = std::shared_ptr<const QueueInfo>;

/// Finds queues by name.
class Catalog
{
public:
    enum class IfMissing { Create, Skip };

    explicit Catalog(Context &context) : m_context(context) {}

    /// Null for a missing queue that was not to be created.
    QCoro::Task<Result<QueuePtr>> open(Uuid tenant, std::string name, IfMissing ifMissing);

    /// The queue if it is cached. Unlike the rest, it may be called on any thread.
    [[nodiscard]] QueuePtr peek(const Uuid &tenant, std::string_view name) const;

    /// The queue was changed or deleted.
    void forget(std::int64_t queueId);
    void forgetAll();
    /// Rises whenever something is forgotten, so that a lookup can tell that it may be stale.
    [[nodiscard]] std::uint64_t version() const { return m_version; }

private:
    QCoro::Task<Result<QueuePtr>> lookUp(Uuid tenant, std::string name, IfMissing ifMissing);

    Context &m_context;
    /// Held to change m_queues, and to read it.
    mutable std::mutex m_mutex;
    std::unordered_map<std::string, QueuePtr> m_queues;
    std::unordered_map<std::int64_t, std::string> m_keys;
    SingleFlight<Result<QueuePtr>> m_creations;
    std::uint64_t m_version = 0;
};

} // namespace laneway
