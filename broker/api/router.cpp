#include "api/router.h"

#include "api/auth/gate.h"
#include "api/auth/tenancy.h"

namespace laneway {
namespace {

/// The arguments of `path`, or nothing if it does not fit the pattern.
std::optional<std::vector<std::string>> match(const std::vector<std::string_view> &pattern,
                                              const std::vector<std::string> &path)
{
    const bool takesRest = pattern.back().starts_with('*');
    if (takesRest ? path.size() < pattern.size() : path.size() != pattern.size())
        return std::nullopt;
    const auto isArgument = [](std::string_view part) {
        return part.starts_with(':') || part.starts_with('*');
    };
    for (std::size_t i = 0; i < pattern.size(); ++i) {
        if (!isArgument(pattern[i]) && pattern[i] != path[i])
            return std::nullopt;
    }

    std::vector<std::string> arguments;
    for (std::size_t i = 0; i < path.size(); ++i) {
        if (i >= pattern.size())
            arguments.back().append("/").append(path[i]);
        else if (isArgument(pattern[i]))
            arguments.push_back(path[i]);
    }
    return arguments;
}

/// HEAD is GET without a body, but must change nothing, so it cannot pop.
bool serves(const Route &route, std::string_view method)
{
    const bool onlyReads = route.access == Access::Public || route.access == Access::ReadOnly;
    return route.method == method || (method == "HEAD" && route.method == "GET" && onlyReads);
}

/// Stands in where no route fits: only a caller who may use most routes learns which exist.
const Route noRoute{.access = Access::ReadWrite};

/// `allowed` lists the methods that the path does take.
Reply unrouted(const std::string &allowed)
{
    if (allowed.empty())
        return Reply::json(R"({"error":"Not Found","code":"no_such_route"})", 404);
    Reply reply = Reply::failure(405, "Method Not Allowed: this path takes " + allowed);
    reply.headers.emplace_back("Allow", allowed);
    return reply;
}

} // namespace

Router::Router(Engine &engine, Ops &ops, Gate &gate, const Routes &routes)
    : m_engine(engine), m_ops(ops), m_gate(gate)
{
    for (const Route &route : routes) {
        Entry &entry = m_entries.emplace_back(Entry{route});
        for (std::string_view rest = route.pattern; !rest.empty();) {
            entry.parts.push_back(rest.substr(1, rest.find('/', 1) - 1));
            rest.remove_prefix(entry.parts.back().size() + 1);
        }
    }
}

const Route &Router::find(Call &call, std::string &allowed) const
{
    for (const Entry &entry : m_entries) {
        std::optional<std::vector<std::string>> arguments = match(entry.parts, call.request.path);
        if (!arguments)
            continue;
        if (serves(entry.route, call.request.method)) {
            call.arguments = std::move(*arguments);
            return entry.route;
        }
        if (allowed.find(entry.route.method) == std::string::npos)
            allowed.append(allowed.empty() ? "" : ", ").append(entry.route.method);
    }
    return noRoute;
}

QCoro::Task<std::optional<Reply>> Router::screen(Request request) const
{
    Call call{m_engine, m_ops, defaultTenant, request.peerAddress, std::move(request)};
    if (m_gate.isOpenTo(call.request))
        co_return std::nullopt;
    std::string allowed;
    std::optional<Reply> refusal = co_await m_gate.check(find(call, allowed), call);
    // The queues that a token may use can be judged only with the body.
    if (!refusal || (call.identity && call.identity->queues))
        co_return std::nullopt;
    finishForTenant(call, *refusal);
    co_return refusal;
}

QCoro::Task<Reply> Router::handle(Request request) const
{
    Call call{m_engine, m_ops, defaultTenant, request.peerAddress, std::move(request)};
    std::string allowed;
    const Route *route = &find(call, allowed);

    std::optional<Reply> reply;
    if (!m_gate.isOpenTo(call.request))
        reply = co_await m_gate.check(*route, call);
    if (!reply && route == &noRoute)
        reply = unrouted(allowed);
    if (!reply) {
        Result<Reply> answer = co_await route->handler(call);
        reply = answer ? std::move(*answer) : Reply::failure(answer.error());
    }
    reply->isRepeatable = route->access == Access::ReadOnly;
    finishForTenant(call, *reply);
    co_return std::move(*reply);
}

} // namespace laneway
