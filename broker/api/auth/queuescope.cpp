#include "api/auth/queuescope.h"

#include "api/input.h"
#include "auth/identity.h"
#include "model/text.h"

namespace laneway {
namespace {

constexpr std::size_t cacheBytes = std::size_t(32) << 20;
constexpr const char *foreignPartition = "a partition that this call names is not in them";

/// Where a call names the queues that it touches.
enum Naming {
    /// It touches none.
    Nowhere,
    /// The path's `:queue` or `:partitionId`.
    Path,
    /// The parameter `queue`, which it must then have.
    Query,
    /// Every member of the body that names a queue or a partition.
    Body,
    /// The same, of which there must be one, for an action on queues.
    Preview,
    /// A lease, dead letter or operation, by its id.
    Lease,
    DeadLetter,
    Operation,
};

struct Rule {
    std::string_view pattern;
    Naming naming;
    /// Empty for any.
    std::string_view method = {};
};

// Not here, because they show or change more than one queue's: summaries, lists of queues, search,
// discovery pops, a partition's namesakes, and whatever belongs to no queue.
constexpr auto rules = std::to_array<Rule>({
    {"/api/v1/push", Body},
    {"/api/v1/pop/queue/:queue", Path},
    {"/api/v1/pop/queue/:queue/partition/:partition", Path},
    {"/api/v1/ack", Body},
    {"/api/v1/ack/batch", Body},
    {"/api/v1/lease/:leaseId/extend", Lease},
    {"/api/v1/transaction", Body},
    {"/api/v1/configure", Body},
    {"/api/v1/timers", Body},
    {"/api/v1/timers/:queue", Path},
    {"/api/v1/timers/:queue/*", Path},
    {"/api/v1/resources/queues/:queue", Path},
    {"/api/v1/resources/queues/:queue/*", Path},
    {"/api/v1/consumer-groups/:group/queues/:queue", Path},
    {"/api/v1/consumer-groups/:group/queues/:queue/*", Path},
    {"/api/v1/messages", Query},
    {"/api/v1/messages/:partitionId/*", Path},
    {"/api/v1/dlq", Query},
    {"/api/v1/traces", Body},
    {"/api/v1/traces/:partitionId/*", Path},

    {"/api/v1/ops/me", Nowhere},
    {"/api/v1/ops/time", Nowhere},
    {"/api/v1/ops/queue-options", Nowhere},
    {"/api/v1/ops/queue", Query},
    {"/api/v1/ops/groups", Query},
    {"/api/v1/ops/group", Query},
    {"/api/v1/ops/partitions", Query},
    {"/api/v1/ops/group-partitions", Query},
    {"/api/v1/ops/empty-pop", Query},
    {"/api/v1/ops/leases", Query},
    {"/api/v1/ops/history", Query},
    {"/api/v1/ops/messages", Query},
    {"/api/v1/ops/message", Query},
    {"/api/v1/ops/tail", Query},
    {"/api/v1/ops/traces", Query},
    {"/api/v1/ops/timers", Query},
    {"/api/v1/ops/timer", Query},
    {"/api/v1/ops/causes", Query},
    {"/api/v1/ops/dead-letters", Query},
    {"/api/v1/ops/dead-letter", DeadLetter},
    {"/api/v1/ops/export", Query},
    {"/api/v1/ops/audit", Query},
    {"/api/v1/ops/previews", Preview},
    {"/api/v1/ops/operations", Operation, "POST"},
    {"/api/v1/ops/operations/:id", Operation},
    {"/api/v1/ops/operations/:id/cancel", Operation},
});

/// The actions whose every effect is on the queues that their request names.
constexpr auto queueActions = std::to_array<std::string_view>(
    {"seek",        "pause",       "resume",       "deadLetterHead", "skipHead",
     "hold",        "releaseHold", "purge",        "createQueue",    "configureQueue",
     "deleteQueue", "deleteGroup", "limitWorkers", "filterGroup",    "cancelTimer",
     "redrive",     "discard",     "restore",      "push",           "resend"});

const Rule *ruleFor(const Route &route)
{
    const auto *found = std::ranges::find_if(rules, [&route](const Rule &rule) {
        const std::string_view stem = rule.pattern.substr(0, rule.pattern.size() - 1);
        return (rule.method.empty() || rule.method == route.method)
               && (rule.pattern.ends_with('*') ? route.pattern.starts_with(stem)
                                               : route.pattern == rule.pattern);
    });
    return found == rules.end() ? nullptr : found;
}

Error refusal(const Identity &identity, const std::string &why)
{
    std::string patterns;
    for (const std::string &pattern : *identity.queues)
        patterns.append(patterns.empty() ? "" : ", ").append(pattern);
    return {Error::Kind::Forbidden,
            "Your token is limited to "
                + (patterns.empty() ? "no queues" : "the queues " + clipped(patterns, 200))
                + ", and " + why + "."};
}

/// The queues and partitions that a call names.
class Named
{
public:
    explicit Named(const Call &call) : m_call(call) {}

    void addQueue(std::string_view queue)
    {
        if (!m_call.identity->mayUse(queue))
            refuse("`" + clipped(queue, 80) + "` is not among them");
    }

    void addPartition(std::string_view id)
    {
        const std::optional<Uuid> uuid = Uuid::parse(id);
        const auto key = uuid ? m_call.engine.partitionIds().toKey(*uuid) : std::nullopt;
        if (!key)
            refuse(foreignPartition);
        else if (partitions.empty() || partitions.back() != *key)
            partitions.push_back(*key);
    }

    void addPath(std::string_view pattern)
    {
        std::size_t argument = 0;
        for (std::size_t at = pattern.find(':'); at != std::string_view::npos; ++argument) {
            const std::string_view name = pattern.substr(at, pattern.find('/', at) - at);
            if (name == ":queue")
                addQueue(m_call.arguments.at(argument));
            else if (name == ":partitionId")
                addPartition(m_call.arguments.at(argument));
            at = pattern.find(':', at + 1);
        }
    }

    /// At any depth, so that a new shape of body cannot slip past. Payloads are not indexed.
    void addMembers(JsonValue value)
    {
        for (const JsonValue child : value) {
            const std::string_view name = value.isObject() ? child.name() : "";
            if (child.isAbsent() || name == "headers" || name == "payload" || name == "data")
                continue;
            if (name == "queue" || (name == "toQueue" && child.raw() != R"("")"))
                addQueue(child.text());
            else if (name == "partitionId")
                addPartition(child.text());
            else if (name == "kv" && child.size() > 0)
                refuse("key/value entries belong to no queue");
            else
                addMembers(child);
        }
    }

    void addAction(JsonValue request, std::string_view action)
    {
        const bool takesFilter = action == "redrive" || action == "discard" || action == "restore";
        if (std::ranges::find(queueActions, action) == queueActions.end())
            refuse("this action cannot be limited to them");
        else if ((takesFilter ? request["filter"] : request)["queue"].text().empty())
            refuse("this action names no queue");
        addMembers(request);
    }

    void refuse(const std::string &why)
    {
        if (!objection)
            objection = refusal(*m_call.identity, why);
    }

    std::optional<Error> objection;
    std::vector<std::int64_t> partitions;

private:
    const Call &m_call;
};

/// The queues of a lease or dead letter, or the request and action of an operation. An id that
/// finds nothing is left for the route to answer.
Statement lookUp(Naming naming, const Call &call, JsonValue body)
{
    const std::string_view id = naming == DeadLetter     ? call.request.parameter("id").value_or("")
                                : call.arguments.empty() ? body["previewId"].text()
                                                         : call.arguments.front();
    const Uuid uuid = Uuid::parse(trimmed(id)).value_or(Uuid());
    if (naming == Operation) {
        return Statement(
            "SELECT request::text, action FROM laneway.operations WHERE tenant = $1 AND id = $2",
            call.tenant, uuid);
    }
    return Statement(naming == Lease ? "SELECT * FROM laneway.queues_of_lease($1, $2)"
                                     : "SELECT * FROM laneway.queues_of_dead_letter($1, $2)",
                     call.tenant, uuid);
}

} // namespace

QueueScope::QueueScope() : m_owners(cacheBytes) {}

QCoro::Task<Result<>> QueueScope::check(const Route &route, const Call &call)
{
    const Rule *rule = ruleFor(route);
    if (rule == nullptr)
        co_return refusal(*call.identity, "this route cannot be limited to them");
    const Naming naming = rule->naming;
    const bool hasBody =
        naming == Body || naming == Preview || (naming == Operation && call.arguments.empty());
    const Result<JsonDocument> document = hasBody ? parseBody(call) : JsonDocument::parse("null");
    if (!document)
        co_return document.error();
    const JsonValue body = document->root();

    Named named(call);
    if (naming == Path) {
        named.addPath(route.pattern);
    } else if (naming == Query) {
        const std::string_view queue = call.request.parameter("queue").value_or("");
        if (queue.empty())
            named.refuse("this call needs the parameter `queue`");
        named.addQueue(queue);
    } else if (naming == Body) {
        named.addMembers(body);
    } else if (naming == Preview) {
        named.addAction(body, body["action"].text());
    } else if (naming != Nowhere) {
        const Statement statement = lookUp(naming, call, body);
        const Result<Rows> rows = co_await call.engine.messagePool().run(statement);
        if (!rows)
            co_return rows.error().beforeWriting();
        for (const Rows::Row row : *rows) {
            if (naming != Operation)
                named.addQueue(row[0].text());
            else if (const Result<JsonDocument> request = JsonDocument::parse(row[0].text()))
                named.addAction(request->root(), row[1].text());
            else
                co_return request.error();
        }
    }
    if (named.objection)
        co_return *named.objection;
    co_return co_await checkPartitions(call, std::move(named.partitions));
}

QCoro::Task<Result<>> QueueScope::checkPartitions(const Call &call, std::vector<std::int64_t> keys)
{
    {
        const std::lock_guard lock(m_mutex);
        std::erase_if(keys, [&](std::int64_t key) {
            const auto *owner = m_owners.find(key);
            return owner != nullptr && owner->first == call.tenant
                   && call.identity->mayUse(owner->second);
        });
    }
    if (keys.empty())
        co_return Done{};
    const Result<Rows> rows = co_await call.engine.messagePool().query(
        "SELECT * FROM laneway.queues_of_partitions($1, $2)", call.tenant, keys);
    if (!rows)
        co_return rows.error().beforeWriting();

    const std::lock_guard lock(m_mutex);
    for (const Rows::Row row : *rows) {
        // One that does not exist yet might be made in another queue before the route runs.
        const std::string queue(row["queue"].text());
        if (row["queue"].isNull() || !call.identity->mayUse(queue))
            co_return refusal(*call.identity, foreignPartition);
        m_owners.put(row["partition_id"].integer(), {call.tenant, queue}, queue.size());
    }
    co_return Done{};
}

} // namespace laneway
