#include "gateway/upstream.h"

#include "gateway/brokerlink.h"
#include "gateway/log.h"
#include "model/text.h"

#include <QCoreApplication>
#include <QPointer>

namespace laneway::gateway {
namespace {

using namespace std::chrono_literals;

/// Shorter than a broker keeps an idle connection, so that the gateway closes first.
constexpr auto idleLifetime = 45s;
/// How long a broker that has failed is tried only after the others.
constexpr auto disfavour = 5s;
constexpr std::string_view tenantProof = "x-laneway-tenant";

struct CloseLink {
    void operator()(BrokerLink *link) const
    {
        link->fail("the connection is not needed");
        // This may be running inside one of its signals.
        link->deleteLater();
    }
};
using OwnedLink = std::unique_ptr<BrokerLink, CloseLink>;

/// What one thread knows of one broker.
struct BrokerState {
    Result<Endpoint> endpoint;
    /// The most recently used last.
    std::vector<OwnedLink> idle;
    Instant disfavouredUntil;
    Instant reportedAt;
    bool hasFailed = false;

    OwnedLink takeIdle()
    {
        while (!idle.empty()) {
            OwnedLink link = std::move(idle.back());
            idle.pop_back();
            if (link->isReady())
                return link;
        }
        return nullptr;
    }

    void keep(OwnedLink link)
    {
        link->idleSince = now();
        idle.push_back(std::move(link));
    }

    void noteFailure(const Cell &cell, const Error &error)
    {
        hasFailed = true;
        disfavouredUntil = now() + disfavour;
        // New connections prove that it is alive before they carry a write.
        idle.clear();
        if (now() - reportedAt < 10s)
            return;
        reportedAt = now();
        qCWarning(logGateway, "A broker of cell %s cannot be used: %s: %s", cell.slug.c_str(),
                  endpoint ? endpoint->url().c_str() : "its URL", error.message.c_str());
    }
};

/// The connections of one thread, which end with it.
class ThreadLinks : public QObject
{
public:
    static ThreadLinks &current()
    {
        thread_local QPointer<ThreadLinks> links;
        if (!links) {
            links = new ThreadLinks;
            if (QThread::currentThread() == qApp->thread())
                links->setParent(qApp);
            else
                connect(QThread::currentThread(), &QThread::finished, links, &QObject::deleteLater);
        }
        return *links;
    }

    BrokerState &broker(const std::string &url)
    {
        auto found = m_brokers.find(url);
        if (found == m_brokers.end())
            found = m_brokers.emplace(url, BrokerState{Endpoint::parse(url)}).first;
        return found->second;
    }

    Alarms alarms;

private:
    ThreadLinks() { sweep(); }

    void sweep()
    {
        for (auto &[url, state] : m_brokers)
            std::erase_if(state.idle, [](const OwnedLink &link) {
                return now() - link->idleSince > idleLifetime;
            });
        alarms.at(now() + idleLifetime / 3, [this] { sweep(); });
    }

    std::unordered_map<std::string, BrokerState> m_brokers;
};

class RelayedBody : public BodyStream
{
public:
    RelayedBody(const Errand &errand, BrokerState &broker, OwnedLink link)
        : m_broker(broker),
          m_link(std::move(link)),
          m_timeout(errand.timeout),
          m_hangUp(errand.hangUp),
          m_onPiece(errand.onPiece)
    {
    }

    QCoro::Task<Result<Piece>> next() override
    {
        const auto cut = [link = m_link.get()] { link->fail("the client hung up"); };
        const std::stop_callback onHangUp(m_hangUp, cut);
        Result<Piece> piece = co_await m_link->nextPiece(m_timeout);
        if (piece && m_onPiece)
            m_onPiece(piece->bytes.size());
        if (piece && piece->isLast)
            m_broker.keep(std::move(m_link));
        co_return piece;
    }

private:
    BrokerState &m_broker;
    OwnedLink m_link;
    std::chrono::milliseconds m_timeout;
    std::stop_token m_hangUp;
    std::function<void(std::size_t)> m_onPiece;
};

/// Up to the headers that depend on the request.
std::string headOf(const Errand &errand, const Endpoint &endpoint, std::string_view method,
                   std::string_view target)
{
    std::string head;
    head.reserve(400 + target.size() + errand.headerLines.size());
    head.append(method).append(" ").append(endpoint.pathPrefix).append(target);
    head.append(" HTTP/1.1\r\nHost: ").append(endpoint.authority);
    head.append("\r\nX-Laneway-Gateway-Secret: ").append(errand.cluster.cell.secret);
    head.append("\r\nX-Queen-Tenant: ").append(errand.cluster.id.text());
    head.append("\r\nX-Laneway-Role: ").append(errand.role);
    appendEncoded(head.append("\r\nX-Laneway-Caller: "), errand.caller);
    head.append(errand.isOperator ? "\r\nX-Laneway-Operator: true\r\n" : "\r\n");
    return head;
}

/// A broker that keeps tenants apart says whom it answered.
Result<> checkProof(const HttpReply &reply, const Cluster &cluster)
{
    for (const auto &[name, value] : reply.headers) {
        if (equalsIgnoringCase(name, tenantProof) && Uuid::parse(value) == cluster.id)
            return Done{};
    }
    return Error::unavailable(
        "it does not keep tenants apart, or its LANEWAY_GATEWAY_SECRET is not the cell's (status "
        + std::to_string(reply.status) + ')');
}

/// Whether the broker's HTTP adapter may have given this status before any route saw the request.
bool isAdapters(int status)
{
    return status >= 400 && status != 401 && status != 403;
}

Reply relayed(HttpReply answer)
{
    Reply reply{.status = answer.status, .body = std::move(answer.body), .contentType = {}};
    for (auto &header : answer.headers) {
        const auto is = [&header](std::string_view name) {
            return equalsIgnoringCase(header.first, name);
        };
        if (is("content-type"))
            reply.contentType = std::move(header.second);
        else if (!is(tenantProof) && !is("date") && !is("set-cookie"))
            reply.headers.push_back(std::move(header));
    }
    return reply;
}

/// Every new connection is tried with a harmless request, so that nothing is ever stored through a
/// broker that is stalled, or that has come back without tenancy.
QCoro::Task<Result<>> prove(BrokerLink &link, const Errand &errand, const Endpoint &endpoint,
                            std::chrono::milliseconds patience)
{
    const Result<> opened = co_await link.open(patience);
    if (!opened)
        co_return opened.error();
    const std::string head = headOf(errand, endpoint, "GET", "/health/live") + "\r\n";
    const Result<HttpReply> reply = co_await link.exchange(head, "", patience);
    if (!reply)
        co_return reply.error();
    if (const Result<> proved = checkProof(*reply, errand.cluster); !proved)
        co_return proved.error();
    if (link.isMidReply() || !reply->keepsAlive)
        co_return Error::unavailable("the broker closed the connection");
    co_return Done{};
}

QCoro::Task<Result<Reply>> sendToBroker(const Errand &errand, BrokerState &broker,
                                        std::chrono::milliseconds patience)
{
    if (!broker.endpoint)
        co_return Error::unavailable(broker.endpoint.error().message);
    ThreadLinks &links = ThreadLinks::current();
    OwnedLink link = broker.takeIdle();
    const bool isNew = link == nullptr;
    if (isNew)
        link.reset(new BrokerLink(*broker.endpoint, links.alarms, &links));

    const auto cut = [raw = link.get()] { raw->fail("the client hung up"); };
    const auto cutSoon = [raw = link.get(), cut] {
        QMetaObject::invokeMethod(raw, cut, Qt::QueuedConnection);
    };
    const std::stop_callback onHangUp(errand.hangUp, cut);
    const std::stop_callback onShutdown(errand.shutdown, cutSoon);
    if (isNew) {
        // While one request finds out whether it is back, the rest go elsewhere.
        if (broker.hasFailed)
            broker.disfavouredUntil = now() + patience;
        const Result<> proved = co_await prove(*link, errand, *broker.endpoint, patience);
        if (!proved)
            co_return proved.error();
        broker.hasFailed = false;
        broker.disfavouredUntil = {};
    }

    std::string head = headOf(errand, *broker.endpoint, errand.method, errand.target);
    head += errand.headerLines;
    if (errand.method != "GET" || !errand.body.empty())
        head.append("Content-Length: ").append(std::to_string(errand.body.size())).append("\r\n");
    head += "\r\n";
    Result<HttpReply> answer = co_await link->exchange(head, errand.body, errand.timeout);
    if (!answer)
        co_return Error{link->hasTimedOut() ? Error::Kind::Contended : Error::Kind::InDoubt,
                        answer.error().message};
    if (const Result<> proved = checkProof(*answer, errand.cluster);
        !proved && !isAdapters(answer->status))
        co_return Error{Error::Kind::InDoubt, proved.error().message};

    Reply reply = relayed(std::move(*answer));
    // After a shutdown has begun, its cut may be on its way to this link.
    if (link->isMidReply())
        reply.rest = std::make_shared<RelayedBody>(errand, broker, std::move(link));
    else if (!errand.shutdown.stop_requested())
        broker.keep(std::move(link));
    co_return reply;
}

} // namespace

void appendEncoded(std::string &out, std::string_view text)
{
    constexpr std::string_view digits = "0123456789ABCDEF";
    for (const char character : text) {
        const auto byte = static_cast<unsigned char>(character);
        if (byte > ' ' && byte < 0x7F
            && std::string_view("%/?#&=+;\\").find(character) == std::string_view::npos)
            out += character;
        else
            out.append({'%', digits[byte >> 4], digits[byte & 15]});
    }
}

QCoro::Task<Result<Reply>> sendToCell(const Errand &errand, const GatewayOptions &options)
{
    // A cluster keeps to one broker while it can, whose caches then hold its messages.
    const Cell &cell = errand.cluster.cell;
    std::vector<BrokerState *> brokers;
    brokers.reserve(cell.urls.size());
    for (std::size_t i = 0; i < cell.urls.size(); ++i)
        brokers.push_back(&ThreadLinks::current().broker(
            cell.urls[(errand.cluster.id.low() % cell.urls.size() + i) % cell.urls.size()]));
    if (brokers.size() > 1)
        std::ranges::stable_partition(brokers, [time = now()](const BrokerState *each) {
            return each->disfavouredUntil <= time;
        });

    Error failure = Error::unavailable("the cell has no broker");
    for (BrokerState *broker : brokers) {
        // The last hope gets all the time there is, as it may only be busy.
        const auto patience =
            broker == brokers.back() ? options.upstreamTimeout : options.connectTimeout;
        Result<Reply> reply = co_await sendToBroker(errand, *broker, patience);
        if (reply || errand.hangUp.stop_requested() || errand.shutdown.stop_requested())
            co_return reply;
        failure = reply.error();
        broker->noteFailure(cell, failure);
        if (failure.kind == Error::Kind::Contended
            || (failure.kind == Error::Kind::InDoubt && !errand.isRepeatable))
            break;
    }
    co_return failure;
}

} // namespace laneway::gateway
