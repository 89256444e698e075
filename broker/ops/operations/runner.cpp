#include "ops/operations/runner.h"

#include "ops/operations/carrier.h"

#include <QLoggingCategory>

namespace laneway {
namespace {

Q_LOGGING_CATEGORY(logOperations, "laneway.operations", QtInfoMsg)

using namespace std::chrono_literals;

/// How often to look for operations, and at one that rests or that another broker has claimed.
constexpr std::chrono::milliseconds lookInterval = 1s;

bool mayPass(const Error &error)
{
    using enum Error::Kind;
    return error.kind == Unavailable || error.kind == InDoubt || error.kind == Contended;
}

std::optional<std::chrono::milliseconds> restOf(Field milliseconds)
{
    if (milliseconds.isNull())
        return std::nullopt;
    return std::chrono::milliseconds(milliseconds.integer());
}

} // namespace

OperationRunner::OperationRunner(OpsContext &context) : m_context(context)
{
    m_context.background.add(keepLooking());
}

QCoro::Task<Done> OperationRunner::attend(Uuid id, std::chrono::milliseconds patience)
{
    return runOn(&m_context.home,
                 [this, id, deadline = now() + patience] { return attendHere(id, deadline); });
}

QCoro::Task<Done> OperationRunner::attendHere(Uuid id, Instant deadline)
{
    takeUp(id);
    while (m_driven.contains(id) && now() < deadline)
        co_await m_context.alarms.sleep(10ms);
    co_return Done{};
}

QCoro::Task<> OperationRunner::keepLooking()
{
    while (!m_context.background.isStopping()) {
        const Result<Rows> running = co_await m_context.pool.query(
            "SELECT id FROM laneway.operations WHERE state = 'running' ORDER BY started_at");
        if (running) {
            for (const Rows::Row row : *running)
                takeUp(row[0].uuid());
        }
        if (!m_context.background.isStopping())
            co_await m_context.alarms.sleep(lookInterval);
    }
}

void OperationRunner::takeUp(const Uuid &id)
{
    if (!m_context.background.isStopping() && m_driven.insert(id).second)
        m_context.background.add(drive(id));
}

QCoro::Task<> OperationRunner::drive(Uuid id)
{
    while (!m_context.background.isStopping()) {
        const Result<Rest> rest = co_await takeStep(id);
        if (!rest) {
            const Error &error = rest.error();
            qCWarning(logOperations).noquote() << "A step of the operation" << id.toString().c_str()
                                               << "failed:" << error.message.c_str();
            if (!mayPass(error)) {
                static_cast<void>(co_await m_context.pool.query(
                    "SELECT laneway.fail_operation($1, $2)", id, error.message));
            }
        }
        // If it is still running after an error, the next look takes it up again.
        if (!rest || !*rest || m_context.background.isStopping())
            break;
        const std::chrono::milliseconds pause = std::min(**rest, lookInterval);
        co_await m_context.alarms.sleep(pause);
    }
    m_driven.erase(id);
}

QCoro::Task<Result<OperationRunner::Rest>> OperationRunner::takeStep(Uuid id)
{
    Pool &pool = m_context.pool;
    const Result<Rows> taken = co_await pool.query("SELECT * FROM laneway.step_operation($1)", id);
    if (!taken)
        co_return taken.error();
    const Rows::Row row = (*taken)[0];
    if (row["action"].isNull())
        co_return restOf(row["rest_ms"]);

    const Carrier carry = carrierOf(row["action"].text());
    if (carry == nullptr)
        co_return Error::unavailable("this broker does not know the action; a newer one may");
    const Step step{m_context.engine,
                    pool,
                    row["tenant"].uuid(),
                    id,
                    row["step"].integer(),
                    std::string(row["request"].text()),
                    std::string(row["plan"].text())};
    const Result<std::string> outcome = co_await carry(step);
    if (!outcome)
        co_return outcome.error();
    const Result<Rows> settled = co_await pool.query(
        "SELECT laneway.settle_step($1, $2, $3::jsonb)", id, step.number, *outcome);
    if (!settled)
        co_return settled.error();
    co_return restOf((*settled)[0][0]);
}

} // namespace laneway
