#pragma once

#include "engine/ack/cursorstate.h"
#include "engine/commit/committer.h"

namespace laneway {

/// What a look at the messages after a cursor found.
struct Sifted {
    /// Passes over those that are not to be delivered, with the dead letters that causes.
    std::optional<Move> move;
    std::vector<NewDeadLetter> deadLetters;
    /// The next ones to deliver. The first is where the cursor stands after the move.
    std::vector<std::int64_t> offsets;
    /// When the first of them expires.
    std::optional<Timestamp> until;

    void addTo(Unit &unit) const;
};

/// Decides what SQL cannot, because it is inside the segments: which messages have expired or fail
/// a group's filter, and the copy of one whose lease has expired too often.
class Sifter
{
public:
    Sifter(Context &context, Committer &committer, SegmentCache &segments)
        : m_context(context), m_committer(committer), m_segments(segments)
    {
    }

    /// Looks for up to `wanted` messages. It changes nothing, and finds nothing at a cursor that
    /// is leased, held or backing off.
    QCoro::Task<Result<Sifted>> sift(CursorAddress address, std::size_t wanted);

    /// Moves a cursor up to its next deliverable message, with no consumer present.
    QCoro::Task<Result<>> passOver(CursorAddress address);

private:
    QCoro::Task<Result<Sifted>> giveUpOn(const StoredCursor &stored);

    Context &m_context;
    Committer &m_committer;
    SegmentCache &m_segments;
};

} // namespace laneway
