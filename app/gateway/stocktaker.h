#pragma once

#include "engine/support/alarms.h"
#include "engine/support/singleflight.h"
#include "engine/support/tasks.h"
#include "gateway/ledger.h"
#include "gateway/options.h"

namespace laneway::gateway {

/// Asks cells what their clusters hold: queues, partitions and bytes.
class Stocktaker
{
public:
    Stocktaker(const GatewayOptions &options, Pool &database, QObject &home,
               std::stop_token shutdown);

    /// Lists what the assessment lacks into the ledger. Any thread may call it.
    QCoro::Task<Result<>> complete(std::shared_ptr<Ledger> ledger, Holdings::Assessment assessment);

    /// Measures the storage of the clusters in use that have a limit, until the background stops.
    QCoro::Task<> run(Ledgers &ledgers, Background &background, Alarms &alarms);

private:
    /// Lists the partitions of `queue`, or without one the queues. It gives their retained bytes.
    QCoro::Task<Result<std::int64_t>> list(std::shared_ptr<Ledger> ledger,
                                           std::optional<std::string> queue);
    QCoro::Task<Result<std::int64_t>> fetch(std::shared_ptr<Ledger> ledger,
                                            std::shared_ptr<const Cluster> cluster,
                                            std::optional<std::string> queue);
    QCoro::Task<> measure(std::shared_ptr<Ledger> ledger, Uuid cluster);

    const GatewayOptions &m_options;
    Pool &m_database;
    QObject &m_home;
    std::stop_token m_shutdown;
    SingleFlight<Result<std::int64_t>> m_listings;
};

} // namespace laneway::gateway
