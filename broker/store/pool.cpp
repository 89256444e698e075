#include "store/pool.h"

namespace laneway {
namespace {

/// libpq never shrinks a connection's buffers, so one that has carried more is replaced. The
/// largest usual result, that of a full pop, is smaller.
constexpr std::size_t mostKeptBytes = std::size_t(20) << 20;

std::size_t carriedBytes(const Statement &statement, const Result<Rows> &result)
{
    std::size_t bytes = result ? result->memoryBytes() : 0;
    for (const Statement::Parameter &parameter : statement.parameters())
        bytes += statement.bytes(parameter).value_or(std::string_view()).size();
    return bytes;
}

} // namespace

Pool::Pool(const DatabaseOptions &options, int size)
{
    for (int i = 0; i < size; ++i)
        m_idle.push_back(m_connections.emplace_back(std::make_unique<Connection>(options)).get());
}

QCoro::Task<Result<Rows>> Pool::run(Statement statement)
{
    return runOn(&m_context, [this, owned = std::move(statement)]() mutable {
        return runHere(std::move(owned));
    });
}

QCoro::Task<Result<Rows>> Pool::runHere(Statement statement)
{
    Completion<Result<Connection *>> turn;
    if (m_idle.empty()) {
        m_waiting.push_back(&turn);
    } else {
        turn.finish(m_idle.back());
        m_idle.pop_back();
    }
    const Result<Connection *> granted = co_await turn.wait();
    if (!granted)
        co_return granted.error();
    Connection *connection = *granted;

    if (!connection->isOpen()) {
        const Result<> opened = co_await connection->open();
        if (!opened) {
            const Error error = Error::unavailable(opened.error().message);
            // Those who queued meanwhile would each wait for the same failure.
            const auto waiting = std::exchange(m_waiting, {});
            m_idle.insert(m_idle.begin(), connection);
            for (auto *waiter : waiting)
                waiter->finish(error);
            co_return error;
        }
    }

    constexpr int mostAttempts = 5;
    for (int attempt = 1;; ++attempt) {
        Result<Rows> result = co_await connection->run(statement);
        if (result || result.error().kind != Error::Kind::Contended || attempt == mostAttempts) {
            if (carriedBytes(statement, result) > mostKeptBytes)
                connection->close();
            release(connection);
            co_return result;
        }
    }
}

void Pool::release(Connection *connection)
{
    if (m_waiting.empty()) {
        m_idle.push_back(connection);
        return;
    }
    auto *waiter = m_waiting.front();
    m_waiting.pop_front();
    waiter->finish(connection);
}

} // namespace laneway
