#include "engine/pop/scopes.h"

#include <algorithm>

namespace laneway {
namespace {

constexpr std::size_t scopeMemoryBytes = std::size_t(16) << 20;

std::string keyOf(const PopRequest &request)
{
    std::string key(request.tenant.view());
    key += char(request.route);
    for (const std::string *name : {&request.group, &request.queue, &request.partition,
                                    &request.namespaceLabel, &request.taskLabel})
        key.append(*name).append(1, '\0');
    return key;
}

std::int64_t waitedMs(const PopRequest &request)
{
    return std::chrono::floor<std::chrono::milliseconds>(now() - request.arrivedAt).count();
}

} // namespace

Scopes::Scopes(Context &context, Catalog &catalog, Groups &groups)
    : m_context(context), m_catalog(catalog), m_groups(groups), m_scopes(scopeMemoryBytes)
{
}

bool Scopes::isCurrent(const Scope &scope) const
{
    return scope.catalogChanges.value_or(m_catalogChanges) == m_catalogChanges
           && std::ranges::none_of(scope.groups, &Group::isDropped);
}

void Scopes::forget(const PopRequest &request)
{
    m_scopes.erase(keyOf(request));
}

QCoro::Task<Result<ScopePtr>> Scopes::resolve(const PopRequest &request,
                                              Catalog::IfMissing ifMissing)
{
    std::string key = keyOf(request);
    if (const ScopePtr *scope = m_scopes.find(key); scope != nullptr && isCurrent(**scope))
        co_return *scope;
    // "No such partition" has to be as new as the pop that hears it.
    if (request.route == PopRequest::Route::Partition)
        co_return co_await lookUp(request, ifMissing);
    key += char(ifMissing);
    const auto lookUpScope = [&] { return lookUp(request, ifMissing); };
    co_return co_await m_lookUps.run(std::move(key), lookUpScope);
}

QCoro::Task<Result<ScopePtr>> Scopes::lookUp(const PopRequest &request,
                                             Catalog::IfMissing ifMissing)
{
    QCoro::Task<Result<Scope>> task =
        request.route == PopRequest::Route::Queue       ? subscribe(request, ifMissing)
        : request.route == PopRequest::Route::Discovery ? discover(request)
                                                        : openPartition(request);
    Result<Scope> found = co_await task;
    if (!found)
        co_return found.error().beforeWriting();
    auto scope = std::make_shared<Scope>(std::move(*found));
    if (scope->partition || !scope->groups.empty()) {
        const std::string key = keyOf(request);
        m_scopes.put(key, scope,
                     sizeof(Scope) + 2 * key.size() + scope->groups.size() * sizeof(GroupPtr));
    }
    co_return scope;
}

QCoro::Task<Result<Scope>> Scopes::subscribe(const PopRequest &request,
                                             Catalog::IfMissing ifMissing)
{
    // While other queues keep changing, options that may be a moment old will do.
    constexpr int mostTries = 3;
    for (int tries = 1;; ++tries) {
        Scope scope{.catalogChanges = m_catalogChanges};
        const std::uint64_t version = m_catalog.version();
        const Result<QueuePtr> queue =
            co_await m_catalog.open(request.tenant, request.queue, ifMissing);
        if (!queue)
            co_return queue.error();
        if (!*queue)
            co_return scope;

        const Result<Rows> group = co_await m_context.messagePool.query(
            "SELECT laneway.subscribe($1, $2, $3, $4, $5, $6, $7, $8)", (*queue)->id, request.group,
            request.subscription.modeName(), request.subscription.from, request.filter.headersJson,
            request.filter.partitionPattern, request.filter.partitionLike, waitedMs(request));
        if (!group)
            co_return group.error();
        if ((*group)[0][0].isNull()) {
            m_catalog.forget((*queue)->id);
        } else if (version == m_catalog.version() || tries >= mostTries) {
            scope.catalogChanges.reset();
            scope.groups.push_back(m_groups.open((*group)[0][0].integer(), *queue));
            co_return scope;
        }
    }
}

QCoro::Task<Result<Scope>> Scopes::discover(const PopRequest &request)
{
    Scope scope{.catalogChanges = m_catalogChanges};
    const Result<Rows> rows = co_await m_context.messagePool.query(
        "SELECT * FROM laneway.discover($1, $2, $3, $4, $5, $6, $7, $8, $9) "
        "WHERE group_id IS NOT NULL",
        request.tenant, request.namespaceLabel, request.taskLabel, request.group,
        request.subscription.modeName(), request.subscription.from, request.filter.headersJson,
        request.filter.partitionPattern, request.filter.partitionLike);
    if (!rows)
        co_return rows.error();
    for (const Rows::Row row : *rows) {
        const auto queue = std::make_shared<const QueueInfo>(
            QueueInfo{row["queue_id"].integer(), std::string(row["queue_name"].text()),
                      QueueOptions::fromJson(row["options"].text())});
        scope.groups.push_back(m_groups.open(row["group_id"].integer(), queue));
    }
    co_return scope;
}

QCoro::Task<Result<Scope>> Scopes::openPartition(const PopRequest &request)
{
    const Result<Rows> rows = co_await m_context.messagePool.query(
        "SELECT * FROM laneway.open_partition($1, $2, $3, $4, $5, $6, $7)", request.tenant,
        request.queue, request.partition, request.group, request.subscription.modeName(),
        request.subscription.from, waitedMs(request));
    if (!rows)
        co_return rows.error();
    Scope scope;
    for (const Rows::Row row : *rows) {
        scope.partition = {row["queue_id"].integer(), row["group_id"].integer(),
                           row["partition_id"].integer()};
    }
    co_return scope;
}

} // namespace laneway
