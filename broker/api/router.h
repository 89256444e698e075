#pragma once

#include "engine/engine.h"
#include "http/reply.h"
#include "http/request.h"

#include <QCoroTask>

#include <string>
#include <string_view>
#include <vector>

namespace laneway {

class Gate;
class Ops;
struct Identity;

/// A request that has found its route. It outlives the handler's task.
struct Call {
    Engine &engine;
    Ops &ops;
    Uuid tenant;
    /// Who calls: the subject of its token, or else its address.
    std::string actor;
    Request request;
    /// The parts of the path that the route's `:name` parts matched, in order.
    std::vector<std::string> arguments;

    /// Whether this broker checks tokens.
    bool hasAuthentication = false;
    /// Null if no token was asked for.
    std::shared_ptr<const Identity> identity;
    /// The token's subject, which is the producer of what the call pushes; or empty.
    std::string_view subject;
};

/// Who may call a route when the broker has authentication.
enum class Access { Public, ReadOnly, WriteOnly, ReadWrite, Admin };

struct Route {
    std::string_view method;
    /// Like "/api/v1/pop/queue/:queue". A last part `*name` takes the rest, slashes included.
    std::string_view pattern;
    Access access;
    /// An Error becomes the usual JSON failure.
    QCoro::Task<Result<Reply>> (*handler)(const Call &);
};

using Routes = std::vector<Route>;

/// Finds each request's route. The first that matches wins.
class Router
{
public:
    Router(Engine &engine, Ops &ops, Gate &gate, const Routes &routes);

    [[nodiscard]] QCoro::Task<Reply> handle(Request request) const;
    /// The refusal that a request has earned by its head alone, if any.
    [[nodiscard]] QCoro::Task<std::optional<Reply>> screen(Request request) const;

private:
    struct Entry {
        Route route;
        std::vector<std::string_view> parts;
    };

    /// Gives the call its arguments. If no route fits, `allowed` lists the path's methods.
    const Route &find(Call &call, std::string &allowed) const;

    Engine &m_engine;
    Ops &m_ops;
    Gate &m_gate;
    std::vector<Entry> m_entries;
};

} // namespace laneway
