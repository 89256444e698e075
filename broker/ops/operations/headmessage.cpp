#include "ops/operations/headmessage.h"

#include "model/envelope.h"
#include "model/jsonwriter.h"
#include "model/names.h"
#include "model/origin.h"
#include "model/text.h"
#include "ops/storedmessage.h"
#include "store/segmentcipher.h"

namespace laneway {
namespace {

/// For bytes that `jsonb` could not hold.
std::string hexOf(std::string_view bytes)
{
    return QByteArrayView(bytes).toByteArray().toHex().toStdString();
}

} // namespace

QCoro::Task<Result<HeadMessage>> readHead(TenantAccess access, CursorName cursor,
                                          std::string_view defaultError)
{
    const Result<Rows> rows = co_await access.engine.adminPool().query(
        "SELECT * FROM laneway.head_segment($1, $2, $3, $4)", access.tenant, cursor.group,
        cursor.queue, cursor.partition);
    if (!rows)
        co_return rows.error().beforeWriting();
    if (rows->empty())
        co_return HeadMessage();
    const Rows::Row row = (*rows)[0];
    const Result<StoredMessage> message =
        StoredMessage::read(SegmentReader::open(row["body"].text()), row["frame"].integer());
    if (!message)
        co_return message.error();

    const std::string_view error = row["last_error"].optional(&Field::text).value_or(defaultError);
    const IdHash hash = IdHash::of(message->transactionId);
    std::string shownId = clipped(message->transactionId, 80);
    std::ranges::replace(shownId, '\0', ' ');
    JsonWriter facts;
    facts.beginObject()
        .field("offset", row["next_offset"].integer())
        .field("transactionId", shownId)
        .field("idHash", hexOf(hash.view()))
        .field("pushedAt", formatTime(row["pushed_at"].time(), Fraction::Micros))
        .field("redrives", Envelope::read(message->envelope).redrives)
        .field("error", hexOf(error))
        .field("signature", errorSignature(error));
    if (const std::optional<Origin> origin = Origin::read(message->envelope)) {
        facts.field("redrivenBy", origin->operationId);
        if (origin->action == Origin::Action::Redrive)
            facts.field("originalOffset", origin->offset);
    }
    SegmentWriter copy;
    copy.add(message->view(), hash);
    SegmentPtr letter = copy.finish().front();
    const bool isFlagged = row["is_flagged"].boolean();
    if (const Result<> done = isFlagged ? encrypt(letter, cursor.queue) : Done{}; !done)
        co_return done.error();
    HeadMessage head{facts.endObject().take(),
                     isFlagged ? letter->body : std::string(letter->readableBody())};
    co_return head;
}

} // namespace laneway
