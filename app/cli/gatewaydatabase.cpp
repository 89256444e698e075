#include "cli/gatewaydatabase.h"

#include "cli/await.h"
#include "cli/command.h"
#include "gateway/ownroutes.h"

#include <QLoggingCategory>
#include <QSysInfo>

#include <pwd.h>
#include <unistd.h>

namespace laneway::cli {
namespace {

template <typename T>
T finished(QCoro::Task<Result<T>> task)
{
    Result<T> result = runToEnd(std::move(task));
    if (result)
        return std::move(*result);
    using enum Error::Kind;
    const Error &error = result.error();
    const bool isRefusal =
        error.kind == Invalid || error.kind == NotFound || error.kind == Conflict;
    throw Stop{isRefusal ? ExitCode::Usage : ExitCode::Failure, error.message};
}

Document documentOf(const Rows &rows)
{
    return Document::of(std::string(rows[0][0].text()));
}

/// Like "lanectl:ada@host". It is the caller's own word, as is all that the database's owner says.
std::string actor()
{
    const passwd *account = getpwuid(getuid());
    return "lanectl:" + (account != nullptr ? account->pw_name : std::to_string(getuid())) + '@'
           + QSysInfo::machineHostName().toStdString();
}

} // namespace

GatewayDatabase::GatewayDatabase(const std::string &url, bool mayCreate)
    : m_connection(std::make_unique<Connection>(
        DatabaseOptions{.parameters = {{"dbname", url}, {"application_name", "lanectl"}}}))
{
    QLoggingCategory::setFilterRules(QStringLiteral("laneway.*=false"));
    finished(m_connection->open());
    const bool isNew = finished(m_connection->run(
        Statement("SELECT to_regclass('laneway_gateway.schema_versions') IS NULL")))[0][0]
                           .boolean();
    if (isNew && !mayCreate) {
        throw Stop{ExitCode::Usage, "this database has no gateway's schema yet; a gateway, or the "
                                    "first change that is no dry run, creates it"};
    }
    if (isNew) {
        finished(gateway::prepareGatewaySchema(*m_connection, true));
        return;
    }
    const Result<> checked = runToEnd(gateway::prepareGatewaySchema(*m_connection, false));
    if (!checked) {
        throw Stop{ExitCode::Failure,
                   "use the lanectl of the gateway's own version: " + checked.error().message};
    }
}

GatewayDatabase::~GatewayDatabase() = default;

Document GatewayDatabase::inspect(const std::string &command, const Fields &arguments)
{
    return documentOf(finished(m_connection->run(
        Statement("SELECT laneway_gateway.inspect($1, $2::jsonb)", command, arguments.json()))));
}

Document GatewayDatabase::administer(const std::string &command, const Fields &arguments,
                                     bool isDryRun)
{
    finished(m_connection->runScript("BEGIN"));
    const Rows made =
        finished(m_connection->run(Statement("SELECT laneway_gateway.administer($1, $2::jsonb, $3)",
                                             command, arguments.json(), actor())));
    finished(m_connection->runScript(isDryRun ? "ROLLBACK" : "COMMIT"));
    return documentOf(made);
}

} // namespace laneway::cli
