#include "store/connection.h"

#include <QLoggingCategory>

#include <libpq-fe.h>
#include <openssl/ssl.h>

#include <thread>

namespace laneway {
namespace {

Q_LOGGING_CATEGORY(logDatabase, "laneway.database", QtInfoMsg)

using namespace std::chrono_literals;

/// libpq's message, on one line. It has one for each host that was tried, and indented hints.
std::string lastError(PGconn *connection)
{
    QByteArrayList lines = QByteArray(PQerrorMessage(connection)).split('\n');
    lines.removeIf([](const QByteArray &line) { return line.isEmpty() || line.startsWith('\t'); });
    return lines.join("; ").toStdString();
}

/// A ping takes such a server for absent, and libpq tells them apart only in words.
bool isTlsRefusal(std::string_view reason)
{
    constexpr std::string_view signs[] = {"certificate verify failed", "does not match host name",
                                          "root certificate file", "does not support SSL"};
    return std::ranges::any_of(
        signs, [reason](auto sign) { return reason.find(sign) != std::string_view::npos; });
}

/// libpq may read only part of a TLS record. The socket does not signal the rest, which OpenSSL
/// has taken from it. Records that large come from proxies and from PostgreSQL 17.
bool consumeInput(PGconn *connection)
{
    while (PQconsumeInput(connection) != 0) {
        const auto *tls = static_cast<const SSL *>(PQsslStruct(connection, "OpenSSL"));
        if (tls == nullptr || SSL_pending(tls) == 0)
            return true;
    }
    return false;
}

Error errorOf(const PGresult *result)
{
    const auto field = [result](int code) {
        const char *text = PQresultErrorField(result, code);
        return std::string(text != nullptr ? text : "");
    };
    const std::string state = field(PG_DIAG_SQLSTATE);
    const std::string message = field(PG_DIAG_MESSAGE_PRIMARY);
    const std::string severity = field(PG_DIAG_SEVERITY_NONLOCALIZED);

    if (state.empty() || severity != "ERROR")
        return {Error::Kind::InDoubt, "the database connection was lost: " + message};
    // The schema's own refusals, whose DETAIL is the error's.
    for (const auto &[code, kind] :
         {std::pair("LW400", Error::Kind::Invalid), std::pair("LW404", Error::Kind::NotFound),
          std::pair("LW409", Error::Kind::Conflict)}) {
        if (state == code)
            return {kind, message, field(PG_DIAG_MESSAGE_DETAIL)};
    }
    if (state.starts_with("40") || state == "55P03")
        return {Error::Kind::Contended, "the database is busy: " + message};
    // Out of resources, cancelled or timed out, or a standby.
    if (state.starts_with("53") || state.starts_with("57") || state == "25006")
        return Error::unavailable("the database is unavailable: " + message);
    qCWarning(logDatabase) << PQresultErrorMessage(result);
    return Error::internal("database error: " + message);
}

/// Blocks, so that libpq itself resolves names, tries each host and applies connect_timeout.
Result<PGconn *> connectBlocking(const DatabaseOptions &options)
{
    std::vector<const char *> keys{"connect_timeout",  "keepalives_idle",  "keepalives_interval",
                                   "keepalives_count", "tcp_user_timeout", "target_session_attrs"};
    std::vector<const char *> values{"5", "5", "2", "3", "10000", "read-write"};
    for (const auto &[key, value] : options.parameters) {
        keys.push_back(key.c_str());
        values.push_back(value.c_str());
    }
    keys.insert(keys.end(), {"client_encoding", nullptr});
    values.insert(values.end(), {"UTF8", nullptr});

    // A server that answers a ping and still refuses has not merely finished starting in between.
    for (bool isUp = false;; isUp = true) {
        PGconn *connection = PQconnectdbParams(keys.data(), values.data(), 1);
        if (PQstatus(connection) == CONNECTION_OK)
            return connection;
        const std::string reason = lastError(connection);
        PQfinish(connection);
        if (isTlsRefusal(reason))
            return Error::internal("the database cannot be trusted: " + reason);
        if (isUp)
            return Error::internal("the database refused the connection: " + reason);
        const PGPing ping = PQpingParams(keys.data(), values.data(), 1);
        if (ping == PQPING_NO_ATTEMPT)
            return Error::internal("the database settings are wrong: " + reason);
        if (ping != PQPING_OK)
            return Error::unavailable("the database is unavailable: " + reason);
    }
}

/// What the broker relies on, whatever the server's or the role's defaults are.
std::string sessionSettings(const DatabaseOptions &options)
{
    return "SET jit = off; SET TimeZone = 'UTC'; SET search_path = pg_catalog;"
           "SET default_transaction_isolation = 'read committed'; SET lock_timeout = 0;"
           "SET client_min_messages = warning; SET idle_session_timeout = 0;"
           "SET tcp_user_timeout = 10000; SET tcp_keepalives_idle = 10;"
           "SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3;"
           "SELECT set_config('synchronous_commit', 'on', false)"
           " WHERE current_setting('synchronous_commit') = 'off';"
           "SET statement_timeout = "
           + std::to_string(options.statementTimeout.count());
}

} // namespace

Connection::Connection(DatabaseOptions options) : m_options(std::move(options))
{
    // The server ends a slow statement itself. This is for a server that has gone silent.
    m_deadline.setSingleShot(true);
    m_deadline.setInterval(m_options.statementTimeout + 5s);
    m_deadline.callOnTimeout([this] { fail("no answer before the timeout"); });
}

Connection::~Connection()
{
    close();
}

QCoro::Task<Result<>> Connection::open()
{
    close();
    Completion<Result<PGconn *>> connected;
    std::jthread connector([this, &connected] {
        QMetaObject::invokeMethod(
            &m_deadline,
            [&connected, result = connectBlocking(m_options)] { connected.finish(result); },
            Qt::QueuedConnection);
    });
    const Result<PGconn *> connection = co_await connected.wait();
    if (!connection)
        co_return connection.error();

    m_connection = *connection;
    PQsetnonblocking(m_connection, 1);
    PQsetNoticeProcessor(
        m_connection, [](void *, const char *notice) { qCDebug(logDatabase) << notice; }, nullptr);
    m_readable = new QSocketNotifier(PQsocket(m_connection), QSocketNotifier::Read, &m_deadline);
    m_writable = new QSocketNotifier(PQsocket(m_connection), QSocketNotifier::Write, &m_deadline);
    m_writable->setEnabled(false);
    for (QSocketNotifier *notifier : {m_readable, m_writable})
        QObject::connect(notifier, &QSocketNotifier::activated, notifier, [this] { pump(); });

    const std::string settings = sessionSettings(m_options);
    const Result<Rows> set =
        co_await collect(PQsendQuery(m_connection, settings.c_str()) != 0, true);
    if (!set) {
        close();
        co_return set.error().kind == Error::Kind::InDoubt ? Error::unavailable(set.error().message)
                                                           : set.error();
    }
    co_return Done{};
}

void Connection::close()
{
    if (!isOpen())
        return;
    for (QSocketNotifier *notifier : {m_readable, m_writable}) {
        notifier->setEnabled(false);
        notifier->deleteLater();
    }
    PQfinish(std::exchange(m_connection, nullptr));
    m_preparedNames.clear();
}

QCoro::Task<Result<Rows>> Connection::run(Statement statement)
{
    const auto count = int(statement.parameters().size());
    if (isOpen() && !m_preparedNames.contains(statement.sql())) {
        std::vector<Oid> types;
        for (const Statement::Parameter &parameter : statement.parameters())
            types.push_back(parameter.type);
        const std::string name = "s" + std::to_string(m_preparedNames.size());
        const Result<Rows> prepared = co_await collect(
            PQsendPrepare(m_connection, name.c_str(), statement.sql(), count, types.data()) != 0,
            true);
        if (!prepared)
            co_return prepared.error();
        m_preparedNames.emplace(statement.sql(), name);
    }
    if (!isOpen())
        co_return Error::unavailable("the database is unavailable: the connection is closed");

    constexpr int binary = 1;
    std::vector<const char *> values;
    std::vector<int> lengths;
    const std::vector<int> formats(statement.parameters().size(), binary);
    for (const Statement::Parameter &parameter : statement.parameters()) {
        const std::string_view bytes = statement.bytes(parameter).value_or(std::string_view());
        values.push_back(bytes.data());
        lengths.push_back(int(bytes.size()));
    }
    const int sent =
        PQsendQueryPrepared(m_connection, m_preparedNames[statement.sql()].c_str(), count,
                            values.data(), lengths.data(), formats.data(), binary);
    co_return co_await collect(sent != 0, true);
}

QCoro::Task<Result<>> Connection::runScript(std::string sql)
{
    const Result<Rows> result =
        co_await collect(PQsendQuery(m_connection, sql.c_str()) != 0, false);
    if (!result)
        co_return result.error();
    co_return Done{};
}

QCoro::Task<Result<Rows>> Connection::collect(bool wasSent, bool isTimed)
{
    Completion<Result<Rows>> completion;
    m_running = &completion;
    const int unsent = wasSent ? PQflush(m_connection) : -1;
    if (unsent < 0) {
        fail(lastError(m_connection));
    } else {
        m_writable->setEnabled(unsent > 0);
        if (isTimed && m_options.statementTimeout.count() > 0)
            m_deadline.start();
    }
    co_return co_await completion.wait();
}

void Connection::pump()
{
    const int unsent = consumeInput(m_connection) ? PQflush(m_connection) : -1;
    if (unsent < 0)
        return fail(lastError(m_connection));
    m_writable->setEnabled(unsent > 0);

    bool isFinished = false;
    while (m_running != nullptr && !isFinished && PQisBusy(m_connection) == 0) {
        PGresult *result = PQgetResult(m_connection);
        isFinished = result == nullptr;
        if (isFinished)
            break;
        Rows rows(result);
        // An error outranks rows that came before it, since the commit itself can fail.
        if (!m_result || *m_result) {
            const bool hasFailed = PQresultStatus(result) == PGRES_FATAL_ERROR;
            m_result = hasFailed ? Result<Rows>(errorOf(result)) : std::move(rows);
        }
    }

    while (PGnotify *notice = PQnotifies(m_connection)) {
        if (onNotify && notice->be_pid != PQbackendPID(m_connection))
            onNotify(notice->extra);
        PQfreemem(notice);
    }

    if (PQstatus(m_connection) != CONNECTION_OK || (isFinished && !m_result))
        return fail(lastError(m_connection));
    if (isFinished) {
        Result<Rows> result = std::move(*m_result);
        if (!result && result.error().kind == Error::Kind::InDoubt)
            close();
        finish(std::move(result));
    }
}

void Connection::fail(const std::string &reason)
{
    close();
    if (m_running != nullptr)
        finish(Error{Error::Kind::InDoubt, "the database connection was lost: " + reason});
    else if (onLost)
        onLost();
}

void Connection::finish(Result<Rows> result)
{
    m_deadline.stop();
    m_result.reset();
    std::exchange(m_running, nullptr)->finish(std::move(result));
}

} // namespace laneway
