#include "api/messages/pushitems.h"

#include "model/limits.h"
#include "model/names.h"
#include "model/text.h"

#include <QCryptographicHash>

#include <algorithm>

namespace laneway {
namespace {

/// The members that nearly every item has, found in one pass. Most have no others.
struct Members {
    JsonValue queue;
    JsonValue partition;
    JsonValue transactionId;
    JsonValue payload;
    bool hasOthers = false;

    explicit Members(const Fields &fields)
    {
        for (const JsonValue member : fields.object()) {
            const std::string_view name = member.name();
            if (name == "queue")
                queue = member;
            else if (name == "partition")
                partition = member;
            else if (name == "transactionId")
                transactionId = member;
            else if (name == "payload")
                payload = member;
            else
                hasOthers = true;
        }
    }
};

bool isName(JsonValue value, std::string_view name)
{
    return !name.empty() && value.text() == name && !value.hasUnpairedSurrogate();
}

/// Clients match the words of this refusal.
bool refusesControlCharacters(const Members &members, Input &input)
{
    for (const JsonValue value : {members.queue, members.partition, members.transactionId}) {
        if (hasControlCharacter(value.text())) {
            input.refuse("bad body: control characters are not allowed in queue, partition or "
                         "transactionId");
            return true;
        }
    }
    return false;
}

std::optional<std::string_view> readTransactionId(JsonValue id, Fields &fields)
{
    if (!id.isString())
        return fields.text("transactionId");
    if (id.text().size() > limits::transactionIdBytes) {
        fields.refuse("transactionId",
                      "exceeds the " + std::to_string(limits::transactionIdBytes) + "-byte limit");
    } else if (id.hasUnpairedSurrogate()) {
        fields.refuse("transactionId", "holds an unpaired surrogate");
    }
    return id.text();
}

} // namespace

void PushItems::read(Fields &fields)
{
    const Members members(fields);
    if (refusesControlCharacters(members, fields.input()))
        return;
    const bool isInTransaction = m_dialect == Dialect::Transaction;
    // Names that the item before had have been checked.
    const auto [lastQueue, lastPartition] = m_items.empty()
                                                ? std::pair<std::string_view, std::string_view>()
                                                : address(m_items.back().push);
    const std::optional<std::string_view> queue =
        isName(members.queue, lastQueue) ? lastQueue : fields.name("queue");
    const std::string_view partition = isName(members.partition, lastPartition)
                                           ? lastPartition
                                           : fields.name("partition").value_or(defaultPartition);
    const std::optional<std::string_view> transactionId =
        readTransactionId(members.transactionId, fields);
    Message message{.id = m_items.empty() ? mintId() : mintNextId(),
                    .payload = members.payload.raw(),
                    .producerSub = m_producerSub};
    const EnvelopeInput *envelope = nullptr;
    if (members.hasOthers) {
        // SDKs expect a trace id never to fail a push, so one that is of no use is dropped.
        if (const std::string_view traceId = fields["traceId"].text(); !nameFault(traceId))
            message.traceId = traceId;
        if (EnvelopeInput given = EnvelopeInput::read(fields); !given.json.empty()) {
            envelope = &m_envelopes.emplace_back(std::move(given));
            message.envelope = envelope->json;
        }
    }

    if (isInTransaction) {
        if (message.payload.empty())
            message.payload = fields["data"].isMissing() ? "{}" : fields["data"].raw();
        if (!Uuid::parse(message.traceId))
            message.traceId = {};
    }
    if (!queue)
        fields.refuse("queue", "is required");
    if (message.payload.empty())
        fields.refuse("payload", "is required");
    if (!queue || !fields.input())
        return;

    const bool hasOwnId = transactionId && (!transactionId->empty() || !isInTransaction);
    if (hasOwnId)
        message.transactionId = *transactionId;
    else
        message.transactionId = m_minted.emplace_back(message.id.text());
    const std::size_t push = partitionIndex(*queue, partition);
    m_partitions[push].items.push_back(m_items.size());
    m_items.push_back({*queue, message, IdHash::of(message.transactionId), push, std::nullopt,
                       envelope, !hasOwnId});
}

QCoro::Task<Result<>> PushItems::applyContentIds(const Call &call)
{
    if (m_minted.empty())
        co_return Done{};
    std::map<std::string_view, bool> wantsContentIds;
    for (Item &item : m_items) {
        if (!item.hasMintedId)
            continue;
        if (!wantsContentIds.contains(item.queue)) {
            const Result<bool> wants =
                co_await call.engine.dedupsByContent(call.tenant, std::string(item.queue));
            if (!wants)
                co_return wants.error();
            wantsContentIds.emplace(item.queue, *wants);
        }
        if (wantsContentIds[item.queue]) {
            const QByteArray digest =
                QCryptographicHash::hash(item.message.payload, QCryptographicHash::Sha256);
            item.message.transactionId = m_contentIds.emplace_back(digest.toHex().toStdString());
            item.hash = IdHash::of(item.message.transactionId);
        }
    }
    co_return Done{};
}

std::size_t PushItems::partitionIndex(std::string_view queue, std::string_view name)
{
    if (!m_items.empty() && address(m_items.back().push) == std::pair(queue, name))
        return m_items.back().push;
    const auto [index, isNew] = m_indexes.try_emplace({queue, name}, m_partitions.size());
    if (isNew)
        m_partitions.push_back({queue, name});
    return index->second;
}

std::pair<std::string_view, std::string_view> PushItems::address(std::size_t push) const
{
    return {m_partitions[push].queue, m_partitions[push].name};
}

void PushItems::markRepeats(const Partition &partition)
{
    std::vector<std::tuple<std::uint64_t, std::uint64_t, std::size_t>> byHash;
    byHash.reserve(partition.items.size());
    for (const std::size_t index : partition.items)
        byHash.emplace_back(m_items[index].hash.first, m_items[index].hash.second, index);
    std::ranges::sort(byHash);
    for (std::size_t i = 1; i < byHash.size(); ++i) {
        const std::size_t previous = std::get<2>(byHash[i - 1]);
        Item &item = m_items[std::get<2>(byHash[i])];
        if (item.hash == m_items[previous].hash)
            item.repeats = m_items[previous].repeats.value_or(previous);
    }
}

std::vector<PartitionPush> PushItems::encode()
{
    std::vector<PartitionPush> pushes;
    pushes.reserve(m_partitions.size());
    SegmentWriter writer;
    for (const Partition &partition : m_partitions) {
        markRepeats(partition);
        PartitionPush &push = pushes.emplace_back(
            PartitionPush{std::string(partition.queue), std::string(partition.name)});
        for (const std::size_t index : partition.items) {
            const Item &item = m_items[index];
            if (item.repeats)
                continue;
            if (item.envelope == nullptr || !item.envelope->isDelayed()) {
                writer.add(item.message, item.hash);
                continue;
            }
            SegmentWriter alone;
            alone.add(item.message, item.hash);
            push.delayed.push_back({alone.finish().front(), item.message.id, item.envelope->delay,
                                    item.envelope->deliverAt});
        }
        push.segments = writer.finish();
    }
    return pushes;
}

} // namespace laneway
