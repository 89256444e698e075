#pragma once

// The routes that a gateway answers itself, and what it lends them.

#include "gateway/cluster.h"
#include "http/reply.h"
#include "store/pool.h"

namespace laneway::gateway {

/// `{"error": message, "code": code}`, the shape of every refusal that is the gateway's own.
[[nodiscard]] Reply refusal(int status, std::string_view code, std::string_view message);

/// Invalid is 400 `invalid_request`, Forbidden 403 `forbidden`, NotFound 404 `not_found`, Conflict
/// 409 `conflict`. Anything else is logged, and is 502 `bad_gateway`.
[[nodiscard]] Reply refusal(const Error &error);

/// Any thread may use these.
struct Services {
    Pool &database;
    /// Makes this gateway read clusters, keys and users afresh. Call it after changing one.
    std::function<void()> forgetDirectory;
    bool allowsOperators = false;
    bool enforcesPlans = true;
    bool servesTls = false;
};

/// What is checked before a handler runs. All but Anyone refuse an API key.
enum class Audience { Anyone, SignedIn, Member, Admin };

/// A request that has found its route. It outlives the handler's task.
struct OwnCall {
    Request request;
    /// The parts of the path that the route's `:name` parts matched, in order.
    std::vector<std::string> arguments;
    /// The bearer value, or else the session cookie's; may be empty.
    std::string token;
    /// Null unless that is a live session's.
    std::shared_ptr<const User> user;
    /// The one that `x-queen-act-cluster` or Host names, even if it is suspended. Null, as is the
    /// role, unless the user has a role on it.
    std::shared_ptr<const Cluster> cluster;
    std::optional<Role> role;
};

struct OwnRoute {
    std::string_view method;
    /// Like "/api/console/keys/:id".
    std::string_view pattern;
    Audience audience;
    /// Runs on an HTTP thread, and must finish there. An Error goes through refusal().
    std::function<QCoro::Task<Result<Reply>>(const OwnCall &)> handler;
};

/// Sign-in and the console's API, as the rest of the gateway sees them.
class Accounts
{
public:
    virtual ~Accounts() = default;

    /// Called once on the main thread, when the schema is ready and before any request.
    virtual QCoro::Task<Result<>> start() = 0;
    /// Called once, after start().
    [[nodiscard]] virtual std::vector<OwnRoute> routes() = 0;
    [[nodiscard]] virtual std::string_view cookieName() const = 0;
    /// NotFound for a token that is no live session's. The answer is cached, as clusters are.
    virtual QCoro::Task<Result<User>> findUser(std::string token) = 0;
};

/// Brings the schema `laneway_gateway` up to date, as prepareSchema() does a cell's.
QCoro::Task<Result<>> prepareGatewaySchema(Connection &connection, bool mayChange);

} // namespace laneway::gateway
