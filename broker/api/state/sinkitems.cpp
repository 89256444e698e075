#include "api/state/sinkitems.h"

#include "model/limits.h"
#include "model/names.h"
#include "model/text.h"

namespace laneway {
namespace {

Uuid readMessageId(Fields &fields)
{
    const std::string_view text = fields.text("messageId").value_or("");
    const std::optional<Uuid> id = text.empty() ? mintId() : Uuid::parse(text);
    if (!id)
        fields.refuse("messageId", "must be a UUID");
    return id.value_or(Uuid());
}

/// Empty if there is none.
std::string_view readTransactionId(Fields &fields)
{
    const std::string_view id = fields.text("transactionId").value_or("");
    if (id.size() > limits::transactionIdBytes || hasControlCharacter(id)
        || fields["transactionId"].hasUnpairedSurrogate()) {
        fields.refuse("transactionId", "must be Unicode text without control characters, at most "
                                           + std::to_string(limits::transactionIdBytes) + " bytes");
    }
    return id;
}

} // namespace

void SinkItems::read(Fields &fields)
{
    const std::string_view queue = fields.name("queue").value_or("");
    const std::string_view given = fields.name("partition").value_or("");
    const std::string_view name = given.empty() ? defaultPartition : given;
    const JsonValue payload = fields[fields["payload"].isMissing() ? "data" : "payload"];
    Message message{.id = readMessageId(fields),
                    .transactionId = readTransactionId(fields),
                    .payload = payload.isMissing() ? "{}" : payload.raw(),
                    .producerSub = m_producerSub};
    if (queue.empty() || !fields.input())
        return;
    const Uuid::Text idText = message.id.text();
    if (message.transactionId.empty())
        message.transactionId = idText;

    const auto [index, isNew] = m_indexes.try_emplace({queue, name}, m_partitions.size());
    if (isNew)
        m_partitions.push_back({queue, name});
    Partition &partition = m_partitions[index->second];
    if (partition.transactionIds.emplace(message.transactionId).second)
        partition.writer.add(message, IdHash::of(message.transactionId));
}

std::vector<PartitionPush> SinkItems::encode()
{
    std::vector<PartitionPush> pushes;
    pushes.reserve(m_partitions.size());
    for (Partition &partition : m_partitions) {
        pushes.push_back(
            {std::string(partition.queue), std::string(partition.name), partition.writer.finish()});
    }
    return pushes;
}

} // namespace laneway
