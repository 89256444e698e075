#include "gateway/rules/routeclass.h"

namespace laneway::gateway {
namespace {

using enum RouteClass;

// The first that fits wins. HEAD counts as GET, except for a pop.
constexpr auto rules = std::to_array<RouteRule>({
    {"POST", "/api/v1/push", Produce, Shape::Push},
    {"GET", "/api/v1/pop/queue/:queue", Consume, Shape::QueuePop},
    {"GET", "/api/v1/pop/queue/:queue/partition/:partition", Consume, Shape::Pop},
    {"POST", "/api/v1/ack/batch", Consume},
    {"POST", "/api/v1/ack", Consume},
    {"POST", "/api/v1/lease/:id/extend", Consume},
    {"POST", "/api/v1/transaction", Write, Shape::Transaction},
    {"GET", "/api/v1/pop", Blocked},

    {"POST", "/api/v1/configure", Admin, Shape::Configure},
    {"GET", "/api/v1/resources/*", Read},
    {"DELETE", "/api/v1/resources/queues/:queue", Admin, Shape::QueueDeletion},
    {"POST", "/api/v1/resources/queues/*", Admin},
    {"GET", "/api/v1/consumer-groups", Read},
    {"GET", "/api/v1/consumer-groups/*", Read},
    {"", "/api/v1/consumer-groups/*", Admin},
    {"GET", "/api/v1/messages", Read},
    {"GET", "/api/v1/messages/*", Read},
    {"", "/api/v1/messages/*", Admin},
    {"GET", "/api/v1/dlq", Read},

    {"POST", "/api/v1/traces", Write, Shape::Plain, "traces"},
    {"GET", "/api/v1/traces/*", Read},
    {"POST", "/api/v1/kv", Write, Shape::KvBatch, "kv"},
    {"GET", "/api/v1/kv/*", AnyScope, Shape::Plain, "kv"},
    {"PUT", "/api/v1/kv/*", Write, Shape::KvPut, "kv"},
    {"DELETE", "/api/v1/kv/*", Write, Shape::Plain, "kv"},
    {"POST", "/api/v1/timers", Write, Shape::Timers, "timers"},
    {"GET", "/api/v1/timers/*", AnyScope, Shape::Plain, "timers"},
    {"DELETE", "/api/v1/timers/*", Write, Shape::Plain, "timers"},
    {"POST", "/streams/v1/cycle", Write, Shape::Cycle, "streams"},
    {"POST", "/streams/v1/queries", Write, Shape::Plain, "streams"},
    {"POST", "/streams/v1/state/*", Write, Shape::Plain, "streams"},

    {"GET", "/api/v1/ops/me", AnyScope},
    {"GET", "/api/v1/ops/keys", Operator},
    {"GET", "/api/v1/ops/*", Read},
    {"POST", "/api/v1/ops/previews", Read, Shape::Preview},
    {"POST", "/api/v1/ops/operations", Admin, Shape::Operation},
    {"POST", "/api/v1/ops/operations/:id/cancel", Admin},
    {"POST", "/api/v1/ops/imports", Admin, Shape::Import},
    {"POST", "/api/v1/ops/demo", Operator},

    {"GET", "/health", Read},
    {"GET", "/health/live", Read},
    {"GET", "/health/ready", Read},
    {"GET", "/api/v1/openapi.json", AnyScope},
    {"GET", "/api/v1/openapi.yaml", AnyScope},
    {"GET", "/api/v1/status/queues", Read},
    {"GET", "/api/v1/status/queues/:queue", Read},
    {"GET", "/api/v1/status/analytics", Read},
    {"GET", "/api/v1/analytics/queue-lag", Read},
    {"GET", "/api/v1/analytics/queue-ops", Read},
    {"GET", "/api/v1/analytics/queue-parked-replicas", Read},
    {"GET", "/api/v1/analytics/retention", Read},

    {"GET", "/api/v1/analytics/*", Operator},
    {"GET", "/api/v1/status", Operator},
    {"GET", "/api/v1/status/buffers", Operator},
    {"", "/api/v1/system/maintenance", Operator},
    {"", "/api/v1/system/maintenance/pop", Operator},
    {"GET", "/metrics/prometheus", Operator},

    {"", "/api/v1/system/*", Blocked},
    {"", "/api/v1/stats/refresh", Blocked},
    {"", "/internal/*", Blocked},
    {"", "/metrics", Blocked},
    {"", "/status", Blocked},
});

} // namespace

Scopes Scopes::of(Role role, bool isOperator)
{
    const bool isAdmin = role == Role::Admin;
    return {.produce = isAdmin || role == Role::Producer,
            .consume = isAdmin || role == Role::Consumer,
            .admin = isAdmin,
            .read = true,
            .isOperator = isOperator};
}

std::string_view Scopes::brokerRole() const
{
    if (admin)
        return "admin";
    return produce || consume ? "read-write" : "read-only";
}

bool matchPath(std::string_view pattern, std::span<const std::string> path,
               std::vector<std::string> *arguments)
{
    if (arguments != nullptr)
        arguments->clear();
    for (const std::string &part : path) {
        if (pattern.empty())
            return false;
        const std::string_view wanted = pattern.substr(1, pattern.find('/', 1) - 1);
        pattern.remove_prefix(wanted.size() + 1);
        if (wanted == "*")
            return true;
        if (!wanted.starts_with(':') && wanted != part)
            return false;
        if (wanted.starts_with(':') && arguments != nullptr)
            arguments->push_back(part);
    }
    return pattern.empty();
}

const RouteRule *ruleFor(std::string_view method, std::span<const std::string> path)
{
    for (const RouteRule &rule : rules) {
        const bool fits =
            rule.method.empty() || rule.method == method
            || (method == "HEAD" && rule.method == "GET" && rule.routeClass != Consume);
        if (fits && matchPath(rule.pattern, path))
            return &rule;
    }
    return nullptr;
}

bool permits(Scopes scopes, RouteClass routeClass)
{
    switch (routeClass) {
    case Produce:
        return scopes.produce;
    case Consume:
        return scopes.consume;
    case Write:
        return scopes.produce || scopes.consume;
    case Admin:
        return scopes.admin;
    case Read:
        return scopes.read || scopes.admin;
    case AnyScope:
        return scopes.produce || scopes.consume || scopes.read || scopes.admin;
    case Operator:
        return scopes.isOperator;
    case Blocked:
        break;
    }
    return false;
}

} // namespace laneway::gateway
