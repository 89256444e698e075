#include "ops/letters/sending.h"

#include "engine/movers/load.h"
#include "model/json.h"
#include "model/jsonwriter.h"
#include "model/origin.h"
#include "store/keyring.h"

namespace laneway {
namespace {

/// A letter that has been round before stays linked to the message that it first was.
Origin originOf(const Rows::Row &letter, const Message &message)
{
    const bool isInPlace = !letter["audience"].isNull();
    Origin origin{.action = isInPlace ? Origin::Action::Redrive : Origin::Action::Move,
                  .queue = std::string(letter["own_queue"].text()),
                  .partition = std::string(letter["partition"].text()),
                  .offset = letter["message_offset"].integer(),
                  .messageId = message.id};
    const std::optional<Origin> earlier = Origin::read(message.envelope);
    if (earlier && earlier->action == Origin::Action::Redrive) {
        origin.offset = earlier->offset;
        origin.messageId = earlier->messageId;
        origin.isEdited = earlier->isEdited;
    }
    return origin;
}

void pack(LoadPacker &packer, const Rows::Row &letter, Message message, const Uuid &operationId,
          std::string_view editedPayload)
{
    Origin origin = originOf(letter, message);
    origin.operationId = operationId;
    if (!editedPayload.empty()) {
        origin.isEdited = true;
        message.id = mintId();
        message.payload = editedPayload;
    }
    const std::string envelope = origin.addedTo(message.envelope);
    message.envelope = envelope;
    packer.add(letter, message, letter["audience"].optional(&Field::text));
}

/// NotFound is no failure: the rows that the push spends are taken or locked, and the next step
/// sees which of them are left.
bool isFailure(const PushOutcome &outcome)
{
    return !outcome && outcome.error().kind != Error::Kind::NotFound;
}

} // namespace

QCoro::Task<Result<std::string>> carryRedrive(const Step &step)
{
    const Result<Rows> letters =
        co_await step.pool.query("SELECT *, (SELECT body FROM laneway.staged_item($3)) AS edited "
                                 "FROM laneway.redrive_batch($1, $2::jsonb)",
                                 step.tenant, step.plan, step.id);
    if (!letters)
        co_return letters.error();

    const std::string_view staged = letters->empty() ? "" : (*letters)[0]["edited"].text();
    const Result<std::string> edited =
        isEncrypted(staged) ? KeyRing::installed()->decrypt(staged) : std::string(staged);
    if (!edited)
        co_return edited.error();

    JsonWriter json;
    json.beginObject().key("damaged").beginArray();
    LoadPacker packer(SpentRow::Table::DeadLetters, LoadPacker::Dedup::Ignore);
    for (const Rows::Row letter : *letters) {
        const Result<SegmentReader> reader = SegmentReader::open(letter["body"].text());
        if (!reader && isMissingKey(reader.error()))
            co_return reader.error();
        if (reader && reader->messages().size() == 1)
            pack(packer, letter, reader->messages().front(), step.id, *edited);
        else
            json.value(letter["id"].integer());
    }

    // With dedup off a load has one push for each group, so none has to wait for another.
    std::vector<PartitionPush> pushes;
    for (Load &load : packer.finish())
        std::ranges::move(load.pushes, std::back_inserter(pushes));
    if (!pushes.empty()) {
        const std::vector<PushOutcome> outcomes = co_await step.engine.push(step.tenant, pushes);
        if (const auto failed = std::ranges::find_if(outcomes, isFailure); failed != outcomes.end())
            co_return failed->error();
    }
    co_return json.endArray().endObject().take();
}

QCoro::Task<Result<std::string>> carryStaged(const Step &step)
{
    const Result<Rows> staged =
        co_await step.pool.query("SELECT * FROM laneway.staged_item($1)", step.id);
    if (!staged)
        co_return staged.error();
    if (staged->empty())
        co_return std::string("{}");
    const Result<SegmentReader> reader = SegmentReader::open((*staged)[0]["body"].text());
    if (!reader)
        co_return reader.error();
    const Result<JsonDocument> document = JsonDocument::parse(step.plan);
    if (!document)
        co_return document.error();

    const JsonValue plan = document->root();
    const Message &message = reader->messages().front();
    SegmentWriter writer;
    writer.add(message, IdHash::of(message.transactionId));

    std::vector<PartitionPush> pushes(1);
    PartitionPush &push = pushes.front();
    push.queue = plan["queue"].text();
    push.partition = plan["partition"].text();
    push.spends.push_back({SpentRow::Table::OperationItems, (*staged)[0]["id"].integer()});
    if (plan["audience"].isString())
        push.audience.emplace().emplace_back(plan["audience"].text());
    const std::chrono::milliseconds delay(plan["delayMs"].toInteger().value_or(0));
    if (delay.count() > 0)
        push.delayed.push_back({writer.finish().front(), message.id, delay});
    else
        push.segments = writer.finish();

    const std::vector<PushOutcome> outcomes = co_await step.engine.push(step.tenant, pushes);
    const PushOutcome &outcome = outcomes.front();
    if (isFailure(outcome))
        co_return outcome.error();
    co_return std::string(outcome && !outcome->empty() ? R"({"duplicate":true})" : "{}");
}

} // namespace laneway
