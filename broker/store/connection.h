#pragma once

#include "model/result.h"
#include "store/async.h"
#include "store/databaseoptions.h"
#include "store/rows.h"
#include "store/statement.h"

#include <QSocketNotifier>
#include <QTimer>

#include <functional>
#include <memory>
#include <unordered_map>

struct pg_conn;

namespace laneway {

/// One non-blocking connection to PostgreSQL, for one thread and one statement at a time. It must
/// outlive the tasks it returns. When it breaks it closes, and can be opened again.
class Connection
{
public:
    explicit Connection(DatabaseOptions options);
    ~Connection();

    /// Fails as Unavailable if the server is down or starting, and as Internal if it is up but
    /// refuses this client.
    QCoro::Task<Result<>> open();
    [[nodiscard]] bool isOpen() const { return m_connection != nullptr; }
    void close();

    /// Runs a statement as its own transaction. It fails as InDoubt if the connection is lost
    /// after it was sent. SQL raises Invalid and NotFound with the states LW400 and LW404.
    QCoro::Task<Result<Rows>> run(Statement statement);

    /// Runs several statements without parameters, results or a time limit.
    QCoro::Task<Result<>> runScript(std::string sql);

    /// Called with the payload of each NOTIFY that another connection sent.
    std::function<void(std::string_view)> onNotify;
    /// Called when the connection is found broken while it is idle.
    std::function<void()> onLost;

private:
    QCoro::Task<Result<Rows>> collect(bool wasSent, bool isTimed);
    void pump();
    void fail(const std::string &reason);
    void finish(Result<Rows> result);

    DatabaseOptions m_options;
    pg_conn *m_connection = nullptr;
    /// Deleted later, because a connection may close from within their signals.
    QSocketNotifier *m_readable = nullptr;
    QSocketNotifier *m_writable = nullptr;
    QTimer m_deadline;
    std::unordered_map<const char *, std::string> m_preparedNames;

    Completion<Result<Rows>> *m_running = nullptr;
    std::optional<Result<Rows>> m_result;
};

} // namespace laneway
