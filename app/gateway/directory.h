#pragma once

#include "gateway/cachedlookup.h"
#include "gateway/options.h"
#include "gateway/rules/routeclass.h"

namespace laneway::gateway {

struct ApiKey {
    std::string name;
    Uuid clusterId;
    Scopes scopes;
};

/// Clusters, keys and users, as the gateway's database had them a moment ago. Any thread may ask.
/// Each answer is null if there is no such thing.
class Directory
{
public:
    Directory(const GatewayOptions &options, Pool &database, QObject &home, Background &background);

    /// Must come before the first user().
    void useAccounts(Accounts &accounts) { m_accounts = &accounts; }
    /// Listens for changes until the background stops.
    QCoro::Task<> follow(DatabaseOptions database, Alarms &alarms);
    void forget() { ++m_terms.generation; }

    QCoro::Task<Result<std::shared_ptr<const Cluster>>> cluster(std::string_view slugOrId);
    QCoro::Task<Result<std::shared_ptr<const ApiKey>>> key(std::string_view key);
    QCoro::Task<Result<std::shared_ptr<const User>>> user(std::string token);

private:
    QCoro::Task<Result<std::shared_ptr<const Cluster>>> readCluster(std::string slugOrId);
    QCoro::Task<Result<std::shared_ptr<const ApiKey>>> readKey(std::string hash);
    QCoro::Task<Result<std::shared_ptr<const User>>> readUser(std::string token);

    Pool &m_database;
    Accounts *m_accounts = nullptr;
    CacheTerms m_terms;
    CachedLookup<Cluster> m_clusters;
    CachedLookup<ApiKey> m_keys;
    CachedLookup<User> m_users;
};

} // namespace laneway::gateway
