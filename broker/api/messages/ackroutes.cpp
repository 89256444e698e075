#include "api/auth/tenancy.h"
#include "api/messages/ackitem.h"
#include "api/routes.h"

#include <algorithm>
#include <limits>
#include <map>

namespace laneway {
namespace {

/// The acks of one request, in sets of one partition and lease.
class AckBatch
{
public:
    AckBatch(const PartitionIds &ids, std::string_view group) : m_ids(ids), m_group(group) {}

    void reserve(std::size_t items) { m_entries.reserve(items); }

    void add(AckItem item)
    {
        const bool followsItsSet = !m_entries.empty() && !m_entries.back().fault
                                   && item.transactionId
                                   && item.partitionId == m_entries.back().item.partitionId
                                   && item.leaseId == m_entries.back().item.leaseId;
        Entry entry{.fault = followsItsSet ? std::nullopt : item.addressFault()};
        if (!entry.fault) {
            entry.set = followsItsSet ? m_entries.back().set : setOf(item);
            entry.place = m_sets[entry.set].acks.size();
            m_sets[entry.set].acks.push_back(std::move(item.ack));
        }
        entry.item = std::move(item);
        m_entries.push_back(std::move(entry));
    }

    [[nodiscard]] std::size_t size() const { return m_entries.size(); }
    [[nodiscard]] std::vector<AckSet> takeSets() { return std::move(m_sets); }

    [[nodiscard]] std::string render(const Call &call,
                                     const std::vector<Result<AckOutcome>> &outcomes) const
    {
        JsonWriter json;
        json.reserve(m_entries.size() * 150);
        json.beginArray();
        std::size_t index = 0;
        for (const Entry &entry : m_entries) {
            std::optional<std::string_view> error = entry.fault;
            AckEffect effect = AckEffect::Unresolvable;
            bool isReleased = false;
            if (!error) {
                const Result<AckOutcome> &outcome = outcomes[entry.set];
                if (!outcome) {
                    error = failureText(call, outcome.error());
                } else if (outcome->refusal) {
                    error = errorText(*outcome->refusal);
                } else {
                    effect = outcome->effects[entry.place];
                    error = errorText(effect);
                    isReleased = outcome->isLeaseReleased && !error;
                }
            }
            json.beginObject()
                .field("index", index++)
                .field("transactionId", entry.item.transactionId.value_or(""))
                .field("success", !error)
                .field("error", error)
                .field("leaseReleased", isReleased)
                .field("noop", effect == AckEffect::Noop);
            entry.item.writeEffect(json, effect);
            json.endObject();
        }
        return json.endArray().take();
    }

private:
    struct Entry {
        AckItem item;
        std::optional<std::string> fault;
        std::size_t set = 0;
        std::size_t place = 0;
    };

    std::size_t setOf(const AckItem &item)
    {
        const auto leaseId =
            item.leaseId.empty() ? std::nullopt : std::optional(leaseIdOf(item.leaseId));
        const std::int64_t key = item.partitionKey(m_ids);
        const auto [index, isNew] = m_indexes.try_emplace({key, leaseId}, m_sets.size());
        if (isNew)
            m_sets.push_back({key, std::string(m_group), leaseId ? *leaseId : LeaseIds()});
        return index->second;
    }

    const PartitionIds &m_ids;
    std::string_view m_group;
    std::vector<Entry> m_entries;
    std::vector<AckSet> m_sets;
    std::map<std::pair<std::int64_t, std::optional<Uuid>>, std::size_t> m_indexes;
};

template <bool isBatch>
QCoro::Task<Result<Reply>> ack(const Call &call)
{
    const Result<JsonDocument> body = parseBody(call);
    if (!body)
        co_return body.error();
    Input input;
    Fields fields(input, body->root());
    AckBatch batch(call.engine.partitionIds(), readGroup(fields));
    if (isBatch) {
        const JsonValue items = fields.list("acknowledgments");
        batch.reserve(items.size());
        for (const JsonValue value : items) {
            Fields item(input, value, "acknowledgment", batch.size());
            batch.add(AckItem::read(item));
        }
    } else {
        batch.add(AckItem::read(fields));
    }
    if (!input)
        co_return input.error();

    const std::vector<Result<AckOutcome>> outcomes =
        co_await call.engine.ack(call.tenant, batch.takeSets());
    if (!outcomes.empty() && std::ranges::none_of(outcomes, [](auto &each) { return bool(each); }))
        co_return outcomes.front().error();
    co_return Reply::json(batch.render(call, outcomes));
}

/// Clients send no body, `{}` or worse, and all mean a minute.
int extensionSeconds(const Call &call)
{
    const Result<JsonDocument> body = JsonDocument::parse(call.request.body);
    const double seconds = body ? body->root()["seconds"].toDouble().value_or(60) : 60;
    return int(std::clamp<double>(seconds, 1, std::numeric_limits<int>::max()));
}

QCoro::Task<Result<Reply>> extend(const Call &call)
{
    const std::string &leaseId = call.arguments.at(0);
    const Result<Rows> rows = co_await call.engine.messagePool().query(
        "SELECT * FROM laneway.extend_lease($1, $2, $3)", call.tenant, leaseIdOf(leaseId),
        extensionSeconds(call));
    if (!rows)
        co_return rows.error();

    const std::int64_t renewed = (*rows)[0]["renewed"].integer();
    std::optional<std::string> expiry;
    if (renewed > 0)
        expiry = formatTime((*rows)[0]["expires_at"].time(), Fraction::Micros);
    JsonWriter json;
    json.beginObject()
        .field("leaseId", leaseId)
        .field("success", renewed > 0)
        .field("renewed", renewed);
    // Each SDK reads a different one.
    for (const std::string_view key : {"newExpiresAt", "expiresAt", "lease_expires_at"})
        json.field(key, expiry);
    co_return Reply::json(json.endObject().take());
}

} // namespace

void addAckRoutes(Routes &routes)
{
    routes.push_back({"POST", "/api/v1/ack/batch", Access::ReadWrite, ack<true>});
    routes.push_back({"POST", "/api/v1/ack", Access::ReadWrite, ack<false>});
    routes.push_back({"POST", "/api/v1/lease/:leaseId/extend", Access::ReadWrite, extend});
}

} // namespace laneway
