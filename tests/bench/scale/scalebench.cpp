#include "scalebench.h"

#include "rig.h"

namespace laneway::bench {

std::span<const ScaleShape> scaleShapes()
{
    static constexpr ScaleShape shapes[] = {
        {"parked", "paced latency beside 5,000 waiting pops", measureParked},
        {"idle", "CPU with 1,000 queues, each with a waiting pop", measureIdle},
        {"million", "the sparse rate over 1,000,000 partitions, and a restart", measureMillion},
        {"groups", "five groups on the dense queue", measureGroups},
        {"backlog", "draining 20,000,000 messages after a restart (3 GB)", measureBacklog},
        {"pipeline", "consume, transform and push in transactions", measurePipeline},
        {"dedup", "dense until 100,000,000 ids are in the window (5 GB)", measureDedup},
        {"soak", "dense for 30 minutes with retention", measureSoak},
        {"snapshot", "dense for 10 minutes with an old snapshot held", measureSnapshot},
    };
    return shapes;
}

Result<std::string> measureScale(const ScaleShape &shape, BenchDatabase &database,
                                 const LanewaydTarget::Options &broker,
                                 const ComparisonOptions &options)
{
    Rig rig(database, broker, options);
    try {
        shape.measure(rig);
    } catch (const cli::Stop &stop) {
        return Error::internal(stop.message);
    }
    return rig.report();
}

} // namespace laneway::bench
