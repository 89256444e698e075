#include "api/messages/ackitem.h"

#include "api/messages/envelopeinput.h"
#include "model/limits.h"
#include "model/names.h"
#include "model/text.h"

namespace laneway {
namespace {

/// Reads in one pass what nearly every ack is: a completion with no members but its address.
std::optional<AckItem> readCompletion(JsonValue object)
{
    AckItem item;
    for (const JsonValue member : object) {
        const std::string_view name = member.name();
        if (!member.isString())
            return std::nullopt;
        if (name == "transactionId")
            item.transactionId = member.text();
        else if (name == "partitionId")
            item.partitionId = member.text();
        else if (name == "leaseId")
            item.leaseId = member.text();
        else if (name != "status" || member.text() != "completed")
            return std::nullopt;
    }
    item.ack.hash = IdHash::of(item.transactionId.value_or(""));
    return item;
}

} // namespace

AckItem AckItem::read(Fields &fields)
{
    if (std::optional<AckItem> completion =
            fields.object().isObject() ? readCompletion(fields.object()) : std::nullopt)
        return std::move(*completion);
    AckItem item{.transactionId = fields.text("transactionId"),
                 .partitionId = fields.text("partitionId"),
                 .leaseId = fields.text("leaseId").value_or("")};
    item.ack.hash = IdHash::of(item.transactionId.value_or(""));
    if (const std::optional<std::string_view> status = fields.text("status")) {
        const std::optional<AckStatus> known = parseAckStatus(*status);
        item.ack.status = known.value_or(AckStatus::Failed);
        item.unknownStatus = known ? std::nullopt : status;
    }
    if (const std::string_view error = fields.text("error").value_or(""); !error.empty())
        item.ack.error = clipped(error, limits::errorBytes);
    if (item.ack.status == AckStatus::Failed || item.ack.status == AckStatus::Retry)
        item.ack.delay = readDelay(fields);
    else if (!fields["delayMs"].isAbsent())
        fields.refuse("delayMs", "needs a status of failed or retry");
    return item;
}

std::optional<std::string> AckItem::addressFault() const
{
    if (!transactionId)
        return "transactionId is required";
    if (!partitionId)
        return "partitionId is required";
    if (!Uuid::parse(*partitionId))
        return "partitionId must be a UUID, not `" + clipped(*partitionId, 40) + "`";
    return std::nullopt;
}

std::int64_t AckItem::partitionKey(const PartitionIds &ids) const
{
    return ids.toKey(Uuid::parse(partitionId.value_or("")).value_or(Uuid())).value_or(0);
}

void AckItem::writeEffect(JsonWriter &json, AckEffect effect) const
{
    json.field("dlq", effect == AckEffect::DeadLettered);
    if (effect == AckEffect::Dropped)
        json.field("dropped", true);
    if (effect == AckEffect::Held)
        json.field("held", true);
    if (unknownStatus) {
        json.field("warning",
                   "status `" + clipped(*unknownStatus, 40)
                       + "` is not completed, failed, retry or dlq, so it counts as failed");
    }
}

std::string_view readGroup(Fields &fields)
{
    const std::string_view group = fields.name("consumerGroup").value_or("");
    return group.empty() ? queueModeGroup : group;
}

Uuid leaseIdOf(std::string_view text)
{
    return Uuid::parse(text).value_or(Uuid());
}

std::string_view errorText(AckOutcome::Refusal refusal)
{
    switch (refusal) {
    case AckOutcome::Refusal::NoCursor:
        return "consumer not found";
    case AckOutcome::Refusal::AfterSeek:
        return "invalid or expired lease: a seek has moved the group; pop the partition again";
    case AckOutcome::Refusal::Held:
        return "invalid or expired lease: the partition is held until an operator releases it";
    case AckOutcome::Refusal::BadLease:
        break;
    }
    return "invalid or expired lease";
}

std::optional<std::string_view> errorText(AckEffect effect)
{
    if (effect == AckEffect::TooLate)
        return "already committed: the cursor moved past this message before this ack";
    if (effect == AckEffect::Unresolvable) {
        return "unresolvable: transaction not in the ack window (hash purged or never pushed); if "
               "leased, the message redelivers";
    }
    return std::nullopt;
}

} // namespace laneway
