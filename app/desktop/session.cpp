#include "desktop/session.h"

#include <QJsonDocument>
#include <QQmlEngine>

namespace laneway {
namespace {

using namespace std::chrono_literals;

constexpr int apiVersion = 1;
constexpr auto pollInterval = 2s;
constexpr auto greetingPatience = 5s;
constexpr int apiKeySlowdown = 5;
constexpr int mostSlowdown = 8;
constexpr std::chrono::milliseconds slowestPoll = 30s;
constexpr auto recoveryTime = 60s;

QJsonObject describe(const char *kind, const QString &title, const QString &detail,
                     const QString &advice)
{
    return {{"kind", kind}, {"title", title}, {"detail", detail}, {"advice", advice}};
}

/// The problem, if it is a gateway that refuses or fails `me`. Otherwise empty.
QJsonObject gatewayProblem(const CellReply &me, const QString &token)
{
    const QString code = me.json["code"].toString();
    const QString said = Session::tr("It says: %1.").arg(me.error);
    // A broker has the codes `unauthorized` and `forbidden` too, so the words tell them apart.
    const bool wantsSignIn =
        me.status == 401
        && (me.error.startsWith("sign in") || me.error.startsWith("the credential"));
    const bool wantsCluster =
        code == u"cluster_unknown" || (me.status == 403 && me.error.contains("cluster"));
    if (me.status == 502 || me.status == 504) {
        return describe("lost", Session::tr("The gateway cannot reach the cell"), me.error + '.',
                        Session::tr("The console keeps trying."));
    }
    if (code == u"cluster_suspended") {
        return describe("suspended", Session::tr("This cluster is suspended"),
                        Session::tr("Nothing can be pushed, consumed or read."),
                        Session::tr("Ask the gateway's operator."));
    }
    if (wantsSignIn && token.isEmpty()) {
        return describe("signIn", Session::tr("Sign in to this gateway"),
                        Session::tr("It serves only its members."),
                        Session::tr("Use your account, or an API key."));
    }
    if (wantsSignIn && Session::isApiKey(token)) {
        return describe("signIn", Session::tr("This API key is not valid"),
                        Session::tr("It has been revoked, or was mistyped."),
                        Session::tr("Sign in, or use another key."));
    }
    if (wantsSignIn) {
        return describe("signIn", Session::tr("Your session has ended"),
                        Session::tr("It has expired, or was signed out."),
                        Session::tr("Sign in again to go on from here."));
    }
    if (!wantsCluster)
        return {};
    if (Session::isApiKey(token)) {
        return describe(
            "address", Session::tr("This API key is for another address"), said,
            Session::tr("A key works only where the host's name starts with its cluster's."));
    }
    return describe("cluster", Session::tr("Choose a cluster"),
                    Session::tr("You have no role on the one that was asked for."),
                    Session::tr("A cluster's admin can give you one."));
}

/// Whether it only looks, so that it can wait and be sent again. A pop is a GET too.
bool isOpsRead(const CellRequest &request)
{
    return request.method == "GET" ? request.target.startsWith("/api/v1/ops/")
                                   : request.target == "/api/v1/ops/previews";
}

QString shellQuoted(QString text)
{
    return '\'' + text.replace('\'', R"('\'')") + '\'';
}

} // namespace

Session::Session(QObject *parent) : QObject(parent)
{
    m_recovery.setSingleShot(true);
    connect(&m_recovery, &QTimer::timeout, this, [this] { setSlowdown(1); });
    connect(&m_timer, &QTimer::timeout, this, &Session::poll);
    connect(this, &Session::outdated, this, &Session::poll);
}

Session &Session::of(const QObject *object)
{
    static const int type = qmlTypeId("Laneway", 1, 0, "Session");
    return *qmlEngine(object)->singletonInstance<Session *>(type);
}

void Session::connectTo(const CellAddress &address, const QString &name)
{
    // `address` may be this session's own, which leave() clears.
    CellAddress next = address;
    leave();
    m_address = std::move(next);
    m_client = std::make_unique<CellClient>(m_address);
    m_cellName = name.isEmpty() ? QUrl(url()).authority() : name;
    emit cellChanged();
    emit credentialChanged();
    enter(State::Connecting);
    m_timer.start(paced(pollInterval));
    poll();
}

void Session::leave()
{
    // It may be the caller, in one of its handlers.
    if (m_client)
        m_client.release()->deleteLater();
    m_timer.stop();
    ++m_epoch;
    m_isPolling = false;
    m_address = {};
    m_quiet = {};
    setSlowdown(1);
    m_me = m_summary = {};
    m_lock = m_cellName = m_cellNote = {};
    m_cellColor = Qt::transparent;
    enter(State::Idle);
    emit epochChanged();
    emit credentialChanged();
    emit meChanged();
    emit summaryChanged();
    emit cellChanged();
}

void Session::poll()
{
    if (m_isPolling || !m_client)
        return;
    m_isPolling = true;
    send({.target = target("me"), .patience = greetingPatience}, this,
         [this](const CellReply &reply) { greeted(reply); });
}

void Session::greeted(const CellReply &reply)
{
    const bool wasLive = !m_me.isEmpty();
    if (const QJsonObject problem = diagnose(reply, url(), m_address.token, wasLive);
        !problem.isEmpty()) {
        m_isPolling = false;
        enter(wasLive ? State::Lost : State::Failed, problem);
        return;
    }

    if (std::exchange(m_me, reply.json) != reply.json) {
        emit meChanged();
        emit accessChanged();
    }
    const bool isBack = m_state != State::Live;
    enter(State::Live);
    if (isBack)
        emit outdated();
    send({.target = target("summary"), .patience = greetingPatience}, this,
         [this](const CellReply &summary) {
             m_isPolling = false;
             if (summary) {
                 m_summary = summary.json;
                 emit summaryChanged();
             }
         });
}

QJsonObject Session::diagnose(const CellReply &me, const QString &url, const QString &token,
                              bool wasLive)
{
    if (QJsonObject problem = gatewayProblem(me, token); !problem.isEmpty()) {
        problem.insert("gateway", true);
        return problem;
    }
    switch (me.failure) {
    case Failure::None:
        if (me.json["apiVersion"] == apiVersion)
            return {};
        if (me.json.contains("apiVersion")) {
            return describe(
                "version", tr("This broker is of another version"),
                tr("It runs Laneway %1, with version %2 of the operations API. This "
                   "console speaks version %3.")
                    .arg(me.json["version"].toString())
                    .arg(me.json["apiVersion"].toInt())
                    .arg(apiVersion),
                tr("Use the console of the same release, or the broker's web console."));
        }
        [[fallthrough]];
    case Failure::NotABroker:
        return describe("address", tr("That is not a broker"),
                        tr("Something else answers at %1.").arg(url),
                        tr("Check the port and the path prefix."));
    case Failure::Settings:
        return describe("address", tr("These settings cannot be used"),
                        me.error.left(1).toUpper() + me.error.mid(1) + '.',
                        tr("Correct them and connect again."));
    case Failure::Unreachable:
        if (wasLive) {
            return describe("lost", tr("The cell has gone away"), me.error + '.',
                            tr("This is the last data. The console keeps trying."));
        }
        return describe("address", tr("Nothing answers at %1").arg(url), me.error + '.',
                        tr("Check the address, and that the broker is running."));
    case Failure::Proxy:
        return describe("proxy", tr("The proxy does not let the console through"), me.error + '.',
                        tr("Check the proxy's address and its password."));
    case Failure::Certificate:
        return describe("certificate", tr("The certificate of %1 is not trusted").arg(url),
                        me.error + '.',
                        tr("If a private CA signed it, give the console that CA's certificate."));
    case Failure::Token:
    case Failure::Forbidden:
        return describe("token",
                        me.error.contains("expired", Qt::CaseInsensitive)
                            ? tr("The token has expired")
                            : tr("The broker wants a valid token"),
                        tr("It says: %1").arg(me.error), tr("Enter a new token."));
    case Failure::NoSuchRoute:
    case Failure::NotFound:
        return describe("noOpsApi", tr("This broker has no operations API"),
                        tr("%1 answers, but not under /api/v1/ops.").arg(url),
                        tr("Check the path prefix. The console needs a Laneway broker."));
    case Failure::Unavailable:
    case Failure::Refused:
        break;
    }
    return describe("lost", tr("The broker cannot answer"), tr("It says: %1").arg(me.error),
                    tr("The console keeps trying."));
}

void Session::enter(State state, const QJsonObject &problem)
{
    if (state == m_state && problem == m_problem && url() == m_announcedUrl)
        return;
    m_state = state;
    m_problem = problem;
    m_announcedUrl = url();
    emit stateChanged();
    emit accessChanged();
}

QString Session::credential() const
{
    if (m_address.token.isEmpty())
        return {};
    return isApiKey(m_address.token) ? "key" : "token";
}

QString Session::cluster() const
{
    return isApiKey(m_address.token) ? QString() : m_address.cluster;
}

QString Session::whyNot() const
{
    if (m_state != State::Live)
        return tr("The console is not connected to the cell.");
    if (!m_me["canWrite"].toBool())
        return m_me["whyNot"].toString(tr("Your role may only read."));
    return m_lock;
}

void Session::setLock(const QString &reason)
{
    if (std::exchange(m_lock, reason) != reason)
        emit accessChanged();
}

QByteArray Session::target(const QString &path, const QVariantMap &query)
{
    QByteArray text = (path.startsWith('/') ? path : "/api/v1/ops/" + path).toUtf8();
    char separator = '?';
    for (const auto &[name, value] : query.asKeyValueRange()) {
        const QString word =
            value.typeId() == QMetaType::QVariantList ? value.toStringList().join(',')
            : value.typeId() == QMetaType::Double     ? QString::number(value.toDouble(), 'g', 16)
                                                      : value.toString();
        if (!word.isEmpty())
            text +=
                std::exchange(separator, '&') + name.toUtf8() + '=' + QUrl::toPercentEncoding(word);
    }
    return text;
}

void Session::send(CellRequest request, QObject *owner, CellClient::Handler handler)
{
    if (!m_client)
        return;
    const bool mayWait = isOpsRead(request);
    const auto again = [this, epoch = m_epoch, request, owner, handler] {
        if (epoch == m_epoch)
            send(request, owner, handler);
    };
    if (mayWait && !m_quiet.hasExpired()) {
        QTimer::singleShot(int(m_quiet.remainingTime()), Qt::PreciseTimer, owner, again);
        return;
    }
    const auto take = [this, epoch = m_epoch, mayWait, again,
                       handler = std::move(handler)](const CellReply &reply) {
        if (epoch != m_epoch)
            return;
        if (reply.status != 429) {
            handler(reply);
            return;
        }
        const std::chrono::seconds wait = std::clamp(reply.retryAfter, 1s, 600s);
        if (mayWait) {
            backOff(wait);
            again();
            return;
        }
        CellReply refusal = reply;
        if (!reply.error.contains("try again", Qt::CaseInsensitive))
            refusal.error =
                tr("Nothing was done: %1. Try again in %2 s.").arg(reply.error).arg(wait.count());
        handler(refusal);
    };
    m_client->send(std::move(request), owner, take);
}

void Session::backOff(std::chrono::seconds wait)
{
    // Calls that were under way together count as one refusal.
    if (!m_quiet.hasExpired())
        return;
    m_quiet.setRemainingTime(std::max(wait, std::chrono::seconds(m_slowdown)), Qt::PreciseTimer);
    m_recovery.start(wait + recoveryTime);
    setSlowdown(std::min(2 * m_slowdown, mostSlowdown));
}

void Session::setSlowdown(int slowdown)
{
    if (std::exchange(m_slowdown, slowdown) == slowdown)
        return;
    m_timer.setInterval(paced(pollInterval));
    emit throttledChanged();
}

std::chrono::milliseconds Session::paced(std::chrono::milliseconds interval) const
{
    const int factor = m_slowdown * (isApiKey(m_address.token) ? apiKeySlowdown : 1);
    return std::max(interval, std::min(interval * factor, slowestPoll));
}

void Session::call(QObject *owner, const QString &method, const QString &path,
                   const QVariantMap &query, const QVariant &body, const QJSValue &done)
{
    const bool writes = method != u"GET" && !path.startsWith("/auth/");
    const auto answer = [this, done, writes](const CellReply &reply) {
        if (writes && reply)
            emit outdated();
        if (!done.isCallable())
            return;
        const QJSValue result = done.call({toScript({{"ok", bool(reply)},
                                                     {"status", reply.status},
                                                     {"error", reply.error},
                                                     {"data", reply.json},
                                                     {"text", QString::fromUtf8(reply.body)}})});
        if (result.isError())
            qWarning().noquote() << result.property("fileName").toString() << result.toString();
    };
    if (writes && !m_lock.isEmpty()) {
        answer({.failure = Failure::Forbidden, .error = m_lock});
        return;
    }

    QByteArray bytes;
    if (body.typeId() == QMetaType::QString)
        bytes = body.toString().toUtf8();
    else if (!body.isNull())
        bytes = QJsonDocument::fromVariant(body.toMap()).toJson(QJsonDocument::Compact);
    send({.method = method.toUtf8(), .target = target(path, query), .body = bytes},
         owner ? owner : this, answer);
}

QString Session::curl(const QString &path, const QString &body) const
{
    QString command = "curl -s " + shellQuoted(url() + target(path));
    if (!m_address.token.isEmpty())
        command += R"( -H "Authorization: Bearer $LANEWAY_TOKEN")";
    if (!cluster().isEmpty())
        command += " -H " + shellQuoted("x-queen-act-cluster: " + cluster());
    if (!m_address.caFile.isEmpty())
        command += " --cacert " + shellQuoted(m_address.caFile);
    if (!body.isEmpty())
        command += " -H 'Content-Type: application/json' -d " + shellQuoted(body);
    return command;
}

QJSValue Session::toScript(const QJsonObject &object) const
{
    return object.isEmpty() ? QJSValue(QJSValue::NullValue)
                            : qjsEngine(this)->toScriptValue(object);
}

} // namespace laneway
