#include "api/messages/pushitems.h"

#include "model/limits.h"
#include "model/names.h"
#include "model/text.h"

#include <algorithm>

namespace laneway {
namespace {

/// Clients match the words of this refusal.
bool refusesControlCharacters(Fields &fields)
{
    for (const std::string_view field : {"queue", "partition", "transactionId"}) {
        if (hasControlCharacter(fields[field].text())) {
            fields.input().refuse("bad body: control characters are not allowed in queue, "
                                  "partition or transactionId");
            return true;
        }
    }
    return false;
}

std::optional<std::string_view> readTransactionId(Fields &fields)
{
    const std::optional<std::string_view> id = fields.text("transactionId");
    if (id && id->size() > limits::transactionIdBytes) {
        fields.refuse("transactionId",
                      "exceeds the " + std::to_string(limits::transactionIdBytes) + "-byte limit");
    } else if (id && fields["transactionId"].hasUnpairedSurrogate()) {
        fields.refuse("transactionId", "holds an unpaired surrogate");
    }
    return id;
}

} // namespace

void PushItems::read(Fields &fields)
{
    if (refusesControlCharacters(fields))
        return;
    const bool isInTransaction = m_dialect == Dialect::Transaction;
    const std::optional<std::string_view> queue = fields.name("queue");
    const std::string_view partition = fields.name("partition").value_or(defaultPartition);
    const std::optional<std::string_view> transactionId = readTransactionId(fields);
    Message message{.id = m_items.empty() ? mintId() : mintNextId(),
                    .payload = fields["payload"].raw(),
                    .traceId = fields.name("traceId").value_or("")};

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

    if (transactionId && (!transactionId->empty() || !isInTransaction))
        message.transactionId = *transactionId;
    else
        message.transactionId = m_minted.emplace_back(message.id.text());
    const std::size_t push = partitionIndex(*queue, partition);
    m_partitions[push].items.push_back(m_items.size());
    m_items.push_back({*queue, message, IdHash::of(message.transactionId), push});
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
        for (const std::size_t index : partition.items) {
            if (const Item &item = m_items[index]; !item.repeats)
                writer.add(item.message, item.hash);
        }
        pushes.push_back(
            {std::string(partition.queue), std::string(partition.name), writer.finish()});
    }
    return pushes;
}

} // namespace laneway
