#pragma once

#include "engine/cell/journaltail.h"
#include "engine/context.h"
#include "store/commit.h"
#include "store/journal.h"

namespace laneway {

/// One connection that makes commits, one at a time, and numbers them in the journal.
class Writer
{
public:
    Writer(Context &context, JournalTail &tail);

    /// Connects, under a new writer id, unless it is connected.
    QCoro::Task<Result<>> open();

    /// Only while open. If the connection is lost it finds out whether the commit landed, and
    /// gives a void entry if it did not. It fails as InDoubt if the database stays away.
    QCoro::Task<Result<JournalEntry>> commit(std::vector<SentUnit> units, bool isPatient);

private:
    QCoro::Task<Result<>> connect();
    QCoro::Task<Result<JournalEntry>> probe(JournalKey key);
    void retire();

    Context &m_context;
    JournalTail &m_tail;
    Connection m_connection;
    /// That of its last commit; the writer id is zero while it has none.
    JournalKey m_last;
    /// A commit that is in doubt. It is settled before another is made, so it cannot land late.
    std::optional<JournalKey> m_unsettled;
};

} // namespace laneway
