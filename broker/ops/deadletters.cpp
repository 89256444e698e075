#include "ops/deadletters.h"

#include "model/jsonwriter.h"

namespace laneway {
namespace {

Error noDeadLetter()
{
    return Error::notFound("Message not found");
}

/// Runs a statement whose parameters are a tenant, a partition's key and an id hash.
QCoro::Task<Result<Rows>> queryAddress(TenantAccess access, const char *sql, MessageAddress address)
{
    const IdHash hash = IdHash::of(address.transactionId);
    return access.engine.adminPool().query(sql, access.tenant,
                                           access.engine.partitionIds().toKey(address.partitionId),
                                           Bytes{hash.view()});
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

QCoro::Task<Result<>> deleteDeadLetters(TenantAccess access, MessageAddress address)
{
    const Result<Rows> rows =
        co_await queryAddress(access, "SELECT laneway.delete_dead_letters($1, $2, $3)", address);
    if (!rows)
        co_return rows.error();
    if ((*rows)[0][0].integer() == 0)
        co_return noDeadLetter();
    co_return Done{};
}

QCoro::Task<Result<Replay>> retryDeadLetters(TenantAccess access, MessageAddress address)
{
    const Result<Rows> rows =
        co_await queryAddress(access, "SELECT * FROM laneway.dead_letters_at($1, $2, $3)", address);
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
    Transaction transaction{.tenant = access.tenant};
    transaction.pushes.push_back(pushOf(replay, message->view()));
    for (const Field &id : row["ids"].elements())
        transaction.spentDeadLetters.push_back(id.integer());

    const Result<TransactionOutcome> outcome =
        co_await access.engine.transact(std::move(transaction));
    if (!outcome)
        co_return outcome.error();
    if (outcome->kind == TransactionOutcome::Kind::DeadLetterGone)
        co_return noDeadLetter();
    if (outcome->kind != TransactionOutcome::Kind::Committed)
        co_return Error::internal("the retried message was refused, and its dead letter is kept");
    co_return replay;
}

} // namespace laneway
