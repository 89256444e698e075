#pragma once

#include "store/connection.h"

#include <deque>
#include <memory>
#include <vector>

namespace laneway {

/// A few connections, opened on demand, that statements queue for. It lives on one thread, but
/// query() may be called from any that runs an event loop, and finishes there.
class Pool
{
public:
    Pool(const DatabaseOptions &options, int size);

    /// Runs one statement as its own transaction, again if it was the victim of a deadlock.
    template <typename... Values>
    QCoro::Task<Result<Rows>> query(const char *sql, const Values &...values)
    {
        return run(Statement(sql, values...));
    }
    QCoro::Task<Result<Rows>> run(Statement statement);

private:
    QCoro::Task<Result<Rows>> runHere(Statement statement);
    void release(Connection *connection);

    QObject m_context;
    std::vector<std::unique_ptr<Connection>> m_connections;
    /// The most recently used last, so that a quiet broker keeps few connections open.
    std::vector<Connection *> m_idle;
    std::deque<Completion<Result<Connection *>> *> m_waiting;
};

} // namespace laneway
