#include "ops/control.h"

#include "model/jsonwriter.h"
#include "model/text.h"
#include "ops/operations/headmessage.h"

namespace laneway {
namespace {

/// The most entries in each list of a group's settings, and the most bytes of each error there.
constexpr int listedEntries = 100;
constexpr int listedErrorBytes = 2000;

/// `missing` is the database's word for what was not there.
Result<> foundUnless(Field missing)
{
    if (missing.isNull())
        return Done{};
    if (missing.text() == "Cursor")
        return Error::notFound("Cursor not found: the group has not started in this partition");
    return Error::notFound(std::string(missing.text()) + " not found");
}

QCoro::Task<Result<>> applyPause(Engine &engine, Statement statement)
{
    const Result<Rows> rows = co_await applyChange(engine, std::move(statement));
    co_return rows ? foundUnless((*rows)[0][0]) : rows.error();
}

} // namespace

QCoro::Task<Result<>> pauseQueue(TenantAccess access, std::string_view queue, NameFilter partition,
                                 bool isPaused, std::string_view audit)
{
    return applyPause(
        access.engine,
        Statement("SELECT *, laneway.audit_announced($5) FROM laneway.pause_queue($1, $2, $3, $4)",
                  access.tenant, queue, partition, isPaused, audit));
}

QCoro::Task<Result<>> pauseCursor(TenantAccess access, CursorName cursor, bool isPaused,
                                  std::string_view audit)
{
    return applyPause(
        access.engine,
        Statement(
            "SELECT *, laneway.audit_announced($6) FROM laneway.pause_cursor($1, $2, $3, $4, $5)",
            access.tenant, cursor.group, cursor.queue, cursor.partition, isPaused, audit));
}

QCoro::Task<Result<bool>> releaseHold(TenantAccess access, CursorName cursor, ReleaseAction action,
                                      std::string_view audit)
{
    Result<HeadMessage> head = HeadMessage();
    if (action != ReleaseAction::Retry)
        head = co_await readHead(access, cursor, "Retries exhausted");
    if (!head)
        co_return head.error();
    std::optional<Bytes> letter;
    if (action == ReleaseAction::DeadLetter)
        letter = Bytes{head->body};

    Statement statement("SELECT *, laneway.audit_announced($7)"
                        " FROM laneway.end_hold($1, $2, $3, $4, $5::jsonb, $6)",
                        access.tenant, cursor.group, cursor.queue, cursor.partition, head->facts,
                        letter, audit);
    const Result<Rows> rows = co_await applyChange(access.engine, std::move(statement));
    if (!rows)
        co_return rows.error();
    if (const Result<> found = foundUnless((*rows)[0]["missing"]); !found)
        co_return found.error();
    co_return (*rows)[0]["was_held"].boolean();
}

QCoro::Task<Result<>> changeGroup(TenantAccess access, GroupChange change, std::string_view audit)
{
    const MessageFilter &filter = change.filter;
    Statement statement(
        "SELECT *, laneway.audit_announced($13)"
        " FROM laneway.change_group($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)",
        access.tenant, change.group, change.queue, change.named, change.isPaused, change.resumeAt,
        change.resumeAtDepth, change.maxLeases, filter.headersJson, filter.partitionPattern,
        filter.partitionLike, change.makesGroup, audit);
    const Result<Rows> rows = co_await applyChange(access.engine, std::move(statement));
    if (!rows)
        co_return rows.error();
    if (!(*rows)[0]["has_queue"].boolean())
        co_return Error::notFound("Queue not found");
    if ((*rows)[0]["lacks_pause"].boolean()) {
        const std::string trigger = change.resumeAt ? "resumeAt" : "resumeAtDepth";
        co_return Error::invalid(trigger + " needs the group to be paused");
    }
    co_return Done{};
}

QCoro::Task<Result<GroupSettings>> describeSettings(TenantAccess access, std::string_view group,
                                                    std::string_view queue)
{
    // A byte more than is shown, so that clipping can tell that there was more.
    const int errorBytes = listedErrorBytes + 1;
    const Result<Rows> rows = co_await access.engine.adminPool().query(
        "SELECT * FROM laneway.describe_settings($1, $2, $3, $4, $5)", access.tenant, group, queue,
        listedEntries, errorBytes);
    if (!rows)
        co_return rows.error();
    if (rows->empty())
        co_return Error::notFound("Group not found on this queue");

    GroupSettings settings{minified((*rows)[0]["facts"].text())};
    for (int i = 1; i < rows->size(); ++i) {
        const Rows::Row row = (*rows)[i];
        StalledPartition &stalled = settings.stalled.emplace_back();
        stalled.isHeld = row["is_held"].boolean();
        stalled.factsJson = minified(row["facts"].text());
        if (!row["error"].isNull())
            stalled.error = clipped(row["error"].text(), listedErrorBytes);
    }
    co_return settings;
}

} // namespace laneway
