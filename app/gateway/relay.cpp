#include "gateway/relay.h"

#include "gateway/admission.h"
#include "gateway/upstream.h"
#include "model/text.h"

namespace laneway::gateway {
namespace {

/// The only headers of a client's that a broker sees.
constexpr auto passedHeaders = std::to_array<std::string_view>(
    {"content-type", "if-none-match", "traceparent", "tracestate", "x-reason"});

/// How long a broker lets a pop wait that names no timeout, unless it is set otherwise.
constexpr std::int64_t usualPollMs = 30'000;

bool isPop(const RouteRule &rule)
{
    return rule.shape == Shape::Pop || rule.shape == Shape::QueuePop;
}

bool isLongPoll(const RouteRule &rule, const Request &request)
{
    return isPop(rule) && parseBool(trimmed(request.parameter("wait").value_or(""))) == true;
}

std::string_view usageClassOf(const RouteRule &rule, std::int64_t messages)
{
    if (rule.shape == Shape::Push || rule.shape == Shape::Timers
        || (rule.shape == Shape::Operation && messages > 0))
        return "push";
    if (rule.shape == Shape::Transaction || rule.shape == Shape::Cycle)
        return "txn";
    if (isPop(rule))
        return "delivery";
    return rule.routeClass == RouteClass::Admin ? "configure" : "read";
}

Reply lacksScope(const Caller &caller, RouteClass routeClass)
{
    const auto [scope, role] = [routeClass]() -> std::pair<std::string, std::string> {
        switch (routeClass) {
        case RouteClass::Produce:
            return {"produce", "producer or admin"};
        case RouteClass::Consume:
            return {"consume", "consumer or admin"};
        case RouteClass::Write:
            return {"produce or consume", "producer, consumer or admin"};
        case RouteClass::Admin:
            return {"admin", "admin"};
        default:
            return {"read or admin", "viewer"};
        }
    }();
    return refusal(403, "forbidden",
                   caller.isUser ? "this needs the role " + role
                                 : "this needs a key with the scope " + scope);
}

std::optional<Reply> objectionTo(const RouteRule *rule, const Caller &caller)
{
    if (caller.cluster->isSuspended)
        return refusal(403, "cluster_suspended", "this cluster is suspended");
    if (rule != nullptr && permits(caller.scopes, rule->routeClass))
        return std::nullopt;
    if (rule == nullptr || rule->routeClass == RouteClass::Blocked
        || rule->routeClass == RouteClass::Operator)
        return refusal(404, "route_blocked", "not available");
    return lacksScope(caller, rule->routeClass);
}

void addParameter(std::string &target, bool isFirst, std::string_view name, std::string_view value)
{
    appendEncoded(target += isFirst ? '?' : '&', name);
    appendEncoded(target += '=', value);
}

/// The target is encoded afresh, so that the broker routes exactly what was classified here.
Errand errandFor(const RouteRule &rule, const Request &request, const Caller &caller,
                 const GatewayOptions &options)
{
    const bool onlyGets = request.method == "GET" || request.method == "HEAD";
    Errand errand{.cluster = *caller.cluster,
                  .caller = caller.name,
                  .role = caller.scopes.brokerRole(),
                  .isOperator = caller.scopes.isOperator,
                  .method = onlyGets ? std::string_view("GET") : request.method,
                  .body = request.body,
                  .timeout = options.upstreamTimeout,
                  .isRepeatable = onlyGets && !isPop(rule)};
    // A write is seen through to its reply, so that what it stored is counted.
    if (onlyGets)
        errand.hangUp = request.hangUp;
    for (const std::string &part : request.path)
        appendEncoded(errand.target += '/', part);
    const std::size_t pathBytes = errand.target.size();
    const auto add = [&](std::string_view name, std::string_view value) {
        addParameter(errand.target, errand.target.size() == pathBytes, name, value);
    };
    for (const auto &[name, value] : request.query)
        add(name, value);

    // Of a repeated parameter, the broker reads the last.
    if (isPop(rule) && request.parameter("worker").value_or("").empty())
        add("worker", request.peerAddress);
    if (isLongPoll(rule, request)) {
        const std::int64_t longest = options.longestPoll.count();
        const std::string_view given = request.parameter("timeout").value_or("");
        const std::optional<std::int64_t> wanted = parseInteger(trimmed(given));
        if ((given.empty() ? usualPollMs : wanted) > longest)
            add("timeout", std::to_string(longest));
        const std::int64_t waited = std::clamp<std::int64_t>(wanted.value_or(longest), 0, longest);
        errand.timeout = std::chrono::milliseconds(waited) + options.pollMargin;
    }
    for (const auto &[name, value] : request.headers) {
        if (std::ranges::find(passedHeaders, name) != passedHeaders.end())
            errand.headerLines.append(name).append(": ").append(value).append("\r\n");
    }
    return errand;
}

/// The cause is in the log, as it names brokers.
Reply upstreamFailure(const Error &error, const Errand &errand)
{
    const char *doubt =
        errand.isRepeatable ? "" : "; the request may or may not have been carried out";
    if (error.kind == Error::Kind::Contended)
        return refusal(504, "upstream_timeout",
                       std::string("the broker did not answer before the timeout") + doubt);
    Reply reply = refusal(502, "bad_gateway",
                          error.kind == Error::Kind::InDoubt
                              ? std::string("the broker was lost") + doubt
                              : "no broker of this cluster's cell can be used");
    reply.headers.emplace_back("Retry-After", "1");
    return reply;
}

/// Gives the number of messages to meter.
std::int64_t settle(const RouteRule &rule, const Demand &demand, const Reply &reply,
                    Admission &admission)
{
    std::int64_t messages = messagesIn(rule.shape, demand, reply);
    if (rule.shape == Shape::Operation && messages > 0
        && !admission.noteOperation(operationIn(reply).value_or(Uuid())))
        messages = 0;
    if (messages > demand.messages)
        admission.chargeMessages(messages - demand.messages);
    if (reply.status == 200
        && (rule.shape == Shape::QueueDeletion || rule.shape == Shape::Operation))
        admission.noteDeletion();
    return messages;
}

} // namespace

Relay::Relay(const GatewayOptions &options, Ledgers &ledgers, Stocktaker &stocktaker, Meter &meter,
             std::stop_token shutdown)
    : m_options(options),
      m_ledgers(ledgers),
      m_stocktaker(stocktaker),
      m_meter(meter),
      m_shutdown(std::move(shutdown))
{
}

QCoro::Task<Reply> Relay::pass(const Request &request, const Caller &caller)
{
    const RouteRule *rule = ruleFor(request.method, request.path);
    std::optional<Reply> refused = objectionTo(rule, caller);
    if (refused)
        co_return std::move(*refused);

    // The request rate comes before the body is read, so that a flood costs its neighbours little.
    Admission admission(m_options, m_ledgers, caller.cluster);
    refused = admission.takeRequest(caller.isUser && rule->pattern.starts_with("/api/v1/ops/"));
    if (!refused)
        refused = admission.holdBody(request.body.size());
    if (refused)
        co_return std::move(*refused);
    const Demand demand = demandOf(*rule, request);
    if (demand.needsProduce && !caller.scopes.produce)
        co_return lacksScope(caller, RouteClass::Produce);
    if (demand.needsConsume && !caller.scopes.consume)
        co_return lacksScope(caller, RouteClass::Consume);
    refused = objectionTo(demand, *caller.cluster);
    if (!refused && !demand.places.empty())
        refused = co_await admission.takePlaces(demand.places, m_stocktaker);
    if (!refused && (demand.messages > 0 || demand.promisesMessages || isPop(*rule)))
        refused = admission.takeMessages(demand.messages);
    const bool waits = isLongPoll(*rule, request);
    if (!refused && waits)
        refused = admission.park();
    if (refused)
        co_return std::move(*refused);

    const Uuid &cluster = caller.cluster->id;
    Errand errand = errandFor(*rule, request, caller, m_options);
    if (waits)
        errand.shutdown = m_shutdown;
    if (rule->routeClass == RouteClass::Read)
        errand.onPiece = [this, cluster](std::size_t bytes) {
            m_meter.record(cluster, "read", {.bytesOut = std::int64_t(bytes)});
        };
    Result<Reply> reply = co_await sendToCell(errand, m_options);
    if (!reply)
        co_return errand.shutdown.stop_requested() ? Reply::noContent()
                                                   : upstreamFailure(reply.error(), errand);

    const std::int64_t messages = settle(*rule, demand, *reply, admission);
    m_meter.record(cluster, usageClassOf(*rule, messages),
                   {1, messages, std::ssize(request.body), std::ssize(reply->body)});
    reply->isRepeatable = errand.isRepeatable;
    co_return std::move(*reply);
}

} // namespace laneway::gateway
