#pragma once

#include "gateway/directory.h"
#include "gateway/relay.h"

#include <variant>

namespace laneway::gateway {

/// Finds out who calls and for which cluster, and hands the request to one of the gateway's own
/// routes or to the relay. A caller without a credential learns nothing about any cluster.
class Reception
{
public:
    Reception(const GatewayOptions &options, Directory &directory, Ledgers &ledgers, Relay &relay);

    /// Must come before the first request.
    void useAccounts(Accounts &accounts);

    QCoro::Task<Reply> handle(Request request);
    /// Refuses a request without a credential before its body is read.
    QCoro::Task<std::optional<Reply>> screen(Request request);

private:
    [[nodiscard]] std::string tokenOf(const Request &request) const;
    [[nodiscard]] std::optional<Reply> answerPublic(const Request &request) const;
    QCoro::Task<Result<std::shared_ptr<const Cluster>>> clusterOf(const Request &request);
    QCoro::Task<std::variant<Caller, Reply>> identify(const Request &request);
    QCoro::Task<Reply> answerOwn(Request request);

    const GatewayOptions &m_options;
    Directory &m_directory;
    Ledgers &m_ledgers;
    Relay &m_relay;
    std::vector<OwnRoute> m_routes;
    std::string m_cookieName;
};

} // namespace laneway::gateway
