#pragma once

#include "engine/commit/committer.h"

namespace laneway {

/// The tries of one piece of work whose rows may be locked or may change under it.
class Attempts
{
public:
    Attempts(Context &context, Committer &committer) : m_context(context), m_committer(committer) {}

    /// Call before planning each try. It pauses as the tries add up, and fails once they have
    /// taken as long as a statement may.
    QCoro::Task<Result<>> next();
    [[nodiscard]] bool isFirst() const { return m_count == 1; }
    /// Whether the broker has dropped its caches since the try before.
    [[nodiscard]] bool isNewEpoch() const { return m_isNewEpoch; }

    /// Nothing if the commit as a whole has to be tried again.
    QCoro::Task<Result<std::optional<UnitOutcome>>> commit(const Unit &unit);

private:
    Context &m_context;
    Committer &m_committer;
    Instant m_began = now();
    int m_count = 0;
    int m_epoch = -1;
    bool m_isNewEpoch = false;
};

} // namespace laneway
