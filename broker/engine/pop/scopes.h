#pragma once

#include "engine/pop/groups.h"
#include "engine/requests.h"
#include "engine/support/lrucache.h"

namespace laneway {

/// Where a pop may claim. Both parts are empty while what it names does not exist.
struct Scope {
    /// For the queue and discovery routes.
    std::vector<GroupPtr> groups;
    /// For the partition route.
    std::optional<ClaimTarget> partition;
    StarvationGuard guard;
    /// For a scope that a new or changed queue would alter: how many of those it has seen.
    std::optional<std::uint64_t> catalogChanges;
};

using ScopePtr = std::shared_ptr<Scope>;

/// Finds each pop's scope, subscribing its group where it is new.
class Scopes
{
public:
    Scopes(Context &context, Catalog &catalog, Groups &groups);

    QCoro::Task<Result<ScopePtr>> resolve(const PopRequest &request, Catalog::IfMissing ifMissing);
    [[nodiscard]] bool isCurrent(const Scope &scope) const;

    void forget(const PopRequest &request);
    void noteCatalogChange() { ++m_catalogChanges; }
    void evictUnusedSince(Instant time) { m_scopes.evictUnusedSince(time); }

private:
    QCoro::Task<Result<ScopePtr>> lookUp(const PopRequest &request, Catalog::IfMissing ifMissing);
    QCoro::Task<Result<Scope>> subscribe(const PopRequest &request, Catalog::IfMissing ifMissing);
    QCoro::Task<Result<Scope>> discover(const PopRequest &request);
    QCoro::Task<Result<Scope>> openPartition(const PopRequest &request);

    Context &m_context;
    Catalog &m_catalog;
    Groups &m_groups;
    LruCache<std::string, ScopePtr> m_scopes;
    SingleFlight<Result<ScopePtr>> m_lookUps;
    std::uint64_t m_catalogChanges = 0;
};

} // namespace laneway
