#include "gatewaytarget.h"

#include "sqlconnection.h"

namespace laneway::bench {
namespace {

const std::string secret = "the-secret-of-a-cell-that-is-measured";

constexpr const char *addCluster = R"(
    SELECT create_plan('roomy', '{
        "max_req_per_sec": 1000000, "max_msgs_per_sec": 100000000, "max_queues": 100,
        "max_partitions_per_queue": 10000, "max_parked_pops": 1000, "max_payload_bytes": 1000000,
        "max_batch_items": 10000, "max_retained_bytes": 1000000000000, "monthly_msgs_quota": 1000000000000}');
    SELECT bootstrap_tenant('bench', 'Bench', 'bench', 'roomy', cell_id('local'), 'a@bench.test') ->> 'api_key')";

LanewaydTarget::Options withTenancy(LanewaydTarget::Options options)
{
    options.environment.push_back("LANEWAY_GATEWAY_SECRET=" + secret);
    return options;
}

} // namespace

GatewayTarget::GatewayTarget(const Options &broker)
    : LanewaydTarget(withTenancy(broker)),
      m_connectionString(broker.connectionString),
      m_gateway({.program = broker.program,
                 .environment = {"LANEWAY_GATEWAY_DATABASE_URL=" + broker.connectionString},
                 .arguments = {"gateway", "--default-cluster=bench",
                               "--data-dir=" + m_directory.path("gateway")}})
{
}

QCoro::Task<Result<>> GatewayTarget::open(Shape shape)
{
    Result<> started = start();
    if (started)
        started = m_gateway.start();
    if (!started)
        co_return started;
    const Result<Rows> key =
        SqlConnection(m_connectionString)
            .run("SET search_path = laneway_gateway; SELECT create_cell('local', '{"
                 + endpoint().url() + "}', '" + secret + "');" + addCluster);
    if (!key)
        co_return key.error();
    Endpoint front = m_gateway.endpoint();
    front.token = key->text(0, 0);
    reachThrough(front);
    co_return co_await m_broker->open(shape);
}

} // namespace laneway::bench
