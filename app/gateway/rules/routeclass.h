#pragma once

#include "gateway/cluster.h"

#include <span>

namespace laneway::gateway {

/// What a caller may do on one cluster: an API key's scopes, or those that a role stands for.
struct Scopes {
    bool produce = false;
    bool consume = false;
    bool admin = false;
    bool read = false;
    bool isOperator = false;

    static Scopes of(Role role, bool isOperator);
    /// The role that the broker is told.
    [[nodiscard]] std::string_view brokerRole() const;
};

enum class RouteClass {
    Produce,
    Consume,
    /// Either of those. A transaction's body then decides which it needs.
    Write,
    Admin,
    Read,
    AnyScope,
    Operator,
    Blocked,
};

/// What the gateway must look for in a request, or in its reply.
enum class Shape {
    Plain,
    Push,
    Pop,
    QueuePop,
    Transaction,
    Cycle,
    Configure,
    KvBatch,
    KvPut,
    Timers,
    Import,
    Preview,
    Operation,
    QueueDeletion,
};

struct RouteRule {
    /// Empty for any.
    std::string_view method;
    /// See matchPath().
    std::string_view pattern;
    RouteClass routeClass;
    Shape shape = Shape::Plain;
    /// What the plan must include, if anything.
    std::string_view feature = {};
};

/// Whether `path` fits a pattern like "/a/:name/*", where a last `*` takes one part or more. What
/// each `:name` matched is added to `arguments`, if that is given.
[[nodiscard]] bool matchPath(std::string_view pattern, std::span<const std::string> path,
                             std::vector<std::string> *arguments = nullptr);

/// Null for a route that the gateway has not heard of, which is blocked.
[[nodiscard]] const RouteRule *ruleFor(std::string_view method, std::span<const std::string> path);

[[nodiscard]] bool permits(Scopes scopes, RouteClass routeClass);

} // namespace laneway::gateway
