#include "ops/deadletters.h"

#include "model/jsonwriter.h"

namespace laneway {
namespace {

Error noDeadLetter()
{
    return Error::notFound("Message not found");
}

/// Runs a statement whose parameters are a tenant, a partition's key, an id hash and an audit
/// entry.
QCoro::Task<Result<Rows>> queryAddress(TenantAccess access, const char *sql, MessageAddress address,
                                       std::string_view audit)
{
    const IdHash hash = IdHash::of(address.transactionId);
    return access.engine.adminPool().query(sql, access.tenant,
                                           access.engine.partitionIds().toKey(address.partitionId),
                                           Bytes{hash.view()}, audit);
}

Result<StoredMessage> messageOf(const Rows::Row &deadLetter)
{
    return StoredMessage::read(SegmentReader::open(deadLetter["body"].text()), 0);
}

PartitionPush pushOf(const Replay &replay, Message message)
{
    const Uuid::Text transactionId = replay.id.text();
    message.id = replay.id;
    message.transactionId = transactionId;
    SegmentWriter writer;
    writer.add(message, IdHash::of(transactionId));
    return {replay.queue, replay.partition, writer.finish(), replay.groups};
}

} // namespace

QCoro::Task<Result<Page<StoredMessage>>> listDeadLetters(TenantAccess access,
                                                         DeadLetterFilter filter, Paging paging)
{
    const Result<Rows> rows = co_await access.engine.adminPool().query(
        "SELECT * FROM laneway.list_dead_letters($1, $2, $3, $4, $5, $6, $7, $8, $9)",
        access.tenant, filter.queue, filter.partition, filter.group, filter.failed.from,
        filter.failed.before, paging.limit, paging.offset, pageBytes);
    if (!rows)
        co_return rows.error();

    Page<StoredMessage> page;
    page.total = (*rows)[0]["total"].integer();
    // The database weighed the bodies as they are stored, which may be compressed.
    std::int64_t bytes = 0;
    for (const Rows::Row row : *rows) {
        if (row["body"].isNull() || bytes >= pageBytes)
            break;
        Result<StoredMessage> message = messageOf(row);
        if (!message)
            co_return message.error();
        message->error = row["error"].text();
        message->factsJson = minified(row["facts"].text());
        bytes += message->bytes();
        page.items.push_back(std::move(*message));
    }
    page.isTruncated = endsEarly(page.items.size(), page.total, paging);
    co_return page;
}

QCoro::Task<Result<>> deleteDeadLetters(TenantAccess access, MessageAddress address,
                                        std::string_view audit)
{
    const Result<Rows> rows = co_await queryAddress(
        access,
        "SELECT n, laneway.audit_if(n > 0, $4, laneway.queue_of_partition($2))"
        " FROM laneway.delete_dead_letters($1, $2, $3) n",
        address, audit);
    if (!rows)
        co_return rows.error();
    if ((*rows)[0][0].integer() == 0)
        co_return noDeadLetter();
    co_return Done{};
}

QCoro::Task<Result<Replay>> retryDeadLetters(TenantAccess access, MessageAddress address,
                                             std::string_view audit)
{
    const Result<Rows> rows =
        co_await queryAddress(access,
                              "SELECT *, laneway.audit_pending($4, queue_name) AS audit_id"
                              " FROM laneway.dead_letters_at($1, $2, $3)",
                              address, audit);
    if (!rows)
        co_return rows.error();
    if (rows->empty())
        co_return noDeadLetter();
    const Rows::Row row = (*rows)[0];
    const Result<StoredMessage> message = messageOf(row);
    if (!message)
        co_return message.error();
    if (message->transactionId != address.transactionId)
        co_return noDeadLetter();

    Replay replay{std::string(row["queue_name"].text()), std::string(row["partition_name"].text()),
                  mintId()};
    for (const Field &group : row["group_names"].elements())
        replay.groups.emplace_back(group.text());
    std::vector<PartitionPush> pushes{pushOf(replay, message->view())};
    std::vector<SpentRow> &spends = pushes.front().spends;
    spends.push_back({SpentRow::Table::Audit, row["audit_id"].integer()});
    for (const Field &id : row["ids"].elements())
        spends.push_back({SpentRow::Table::DeadLetters, id.integer()});

    const std::vector<PushOutcome> outcomes = co_await access.engine.push(access.tenant, pushes);
    if (const PushOutcome &outcome = outcomes.front(); !outcome)
        co_return outcome.error().kind == Error::Kind::NotFound ? noDeadLetter() : outcome.error();
    co_return replay;
}

} // namespace laneway
