#pragma once

#include "gateway/ownroutes.h"
#include "http/httpserver.h"

namespace laneway::gateway {

/// docs/configuration.md describes each of these.
struct GatewayOptions {
    HttpOptions http{.port = 6711,
                     .maxBodyBytes = std::size_t(16) << 20,
                     .bufferBudgetBytes = std::size_t(512) << 20};
    std::string defaultCluster;
    bool enforcesPlans = true;
    bool allowsOperators = false;
    int parkedPopsPerCell = 5000;
    std::string spoolDirectory;

    std::chrono::milliseconds connectTimeout{2000};
    std::chrono::milliseconds upstreamTimeout{35'000};
    std::chrono::milliseconds longestPoll{90'000};
    std::chrono::milliseconds pollMargin{10'000};
    std::chrono::milliseconds startupPatience{30'000};

    /// An entry of the directory is read again at this age, and is out of date at three times it.
    std::chrono::milliseconds refreshInterval{10'000};
    /// How much longer it serves while the database is away.
    std::chrono::milliseconds outageGrace{600'000};
    std::chrono::milliseconds usageInterval{5000};
    std::chrono::milliseconds storageInterval{60'000};

    std::function<std::unique_ptr<Accounts>(Services &)> makeAccounts;
    /// Answers a request for the web console's file of that name.
    std::function<Reply(const Request &, std::string_view)> serveConsole;
};

} // namespace laneway::gateway
