#include "cli/cell.h"

#include "cli/command.h"
#include "cli/interrupt.h"
#include "client/cellclient.h"

#include <QEventLoop>
#include <QSslConfiguration>
#include <QTimer>

namespace laneway::cli {
namespace {

constexpr std::chrono::milliseconds interruptCheckInterval(50);
constexpr std::int64_t largestPage = 500;

void waitFor(QEventLoop &loop)
{
    QTimer check;
    check.callOnTimeout([&loop] {
        if (wasInterrupted())
            loop.exit(1);
    });
    check.start(interruptCheckInterval);
    if (wasInterrupted() || loop.exec() != 0)
        throw Stop{ExitCode::Interrupted, "interrupted"};
}

Stop refusal(const CellReply &reply, const std::string &url)
{
    const auto member = [&reply](const char *name) {
        return reply.json[name].toString().toStdString();
    };
    Stop stop{ExitCode::Failure, reply.error.toStdString(), reply.status, member("code"),
              member("field")};
    if (!member("detail").empty())
        stop.message += ": " + member("detail");
    if (member("status") == "unhealthy")
        stop.message = url + " is unhealthy: its database is " + member("database");

    if (reply.failure == Failure::Settings || stop.code == "route_blocked")
        stop.exitCode = ExitCode::Usage;
    else if (reply.failure == Failure::Token || reply.failure == Failure::Forbidden)
        stop.exitCode = ExitCode::AccessDenied;
    else if (stop.code == "nothing_matches" || stop.code == "no_change")
        stop.exitCode = ExitCode::NothingToDo;
    else if (reply.status == 0 || reply.failure == Failure::Unreachable)
        stop.message = "cannot talk to " + url + ": " + stop.message;
    else if (reply.failure == Failure::NotABroker && reply.status != 413)
        stop.message = url + " does not answer as a broker does: " + stop.message;
    else if (reply.failure == Failure::NoSuchRoute)
        stop.message = url + " does not have the route that this command needs";

    if (reply.failure == Failure::Token)
        stop.message += "; set LANEWAY_TOKEN, or run `lanectl login`";
    return stop;
}

} // namespace

Cell::Cell(const CellAddress &address, bool isInsecure)
{
    if (isInsecure) {
        QSslConfiguration tls = QSslConfiguration::defaultConfiguration();
        tls.setPeerVerifyMode(QSslSocket::VerifyNone);
        QSslConfiguration::setDefaultConfiguration(tls);
    }
    m_client = std::make_unique<CellClient>(address);
}

Cell::~Cell() = default;

Document Cell::send(const Request &request)
{
    const std::string target = (request.target.starts_with('/') ? "" : "/api/v1/") + request.target;
    CellRequest call{.method = QByteArray::fromStdString(request.method),
                     .target = QByteArray::fromStdString(target),
                     .body = QByteArray::fromStdString(request.body),
                     .patience = request.patience};
    CellReply reply;
    std::string body;
    std::optional<Stop> sinkFailure;
    QEventLoop loop;
    // Every success goes through the sink, which keeps payloads away from Qt's JSON parser.
    call.sink = [&](const QByteArray &bytes) {
        try {
            if (!request.sink)
                body.append(bytes.constData(), bytes.size());
            else if (!sinkFailure)
                request.sink({bytes.constData(), std::size_t(bytes.size())});
        } catch (const Stop &stop) {
            sinkFailure = stop;
            loop.quit();
        }
    };
    m_client->send(std::move(call), &loop, [&](const CellReply &outcome) {
        reply = outcome;
        loop.quit();
    });
    waitFor(loop);

    if (sinkFailure)
        throw Stop(*sinkFailure);
    if (!reply)
        throw refusal(reply, url());
    body += reply.body.toStdString();
    if (body.empty())
        return {};
    const Result<Document> document = Document::parse(std::move(body));
    if (!document)
        throw Stop{ExitCode::Failure, url() + " does not answer as a broker does: it is not JSON"};
    return *document;
}

Document Cell::get(const std::string &path, const Fields &query)
{
    return send({.target = path + query.query()});
}

Document Cell::post(const std::string &path, const Fields &body)
{
    return send({"POST", path, body.json()});
}

bool Cell::forEach(const std::string &path, Fields query, std::int64_t limit,
                   const std::function<void(const Document &)> &take)
{
    for (std::int64_t taken = 0; limit == 0 || taken < limit;) {
        query.set("limit", limit == 0 ? largestPage : std::min(largestPage, limit - taken));
        const Document page = get(path, query);
        for (const Document &item : page["items"].children()) {
            take(item);
            ++taken;
        }
        if (page["next"]->isAbsent())
            return true;
        query.set("after", page["next"].text());
    }
    return false;
}

std::string Cell::url() const
{
    return m_client->url().toStdString();
}

void rest(std::chrono::milliseconds duration)
{
    QEventLoop loop;
    QTimer::singleShot(duration, &loop, &QEventLoop::quit);
    waitFor(loop);
}

} // namespace laneway::cli
