#include "engine/pop/sifter.h"

#include "model/envelope.h"
#include "model/messagefilter.h"
#include "store/segmentcipher.h"

namespace laneway {
namespace {

/// Goes through messages in order. Those that fail the filter are left out wherever they are. An
/// expired one ends the batch, so that it is counted just once, when the cursor passes it.
class Sieve
{
public:
    Sieve(const StoredCursor &stored, const HeaderFilter &filter, std::size_t wanted)
        : m_stored(stored), m_filter(filter), m_wanted(wanted), m_next(stored.cursor.next)
    {
    }

    [[nodiscard]] bool isDone() const { return m_isDone; }

    void operator()(const Message &message, std::int64_t offset, Timestamp writtenAt)
    {
        if (m_isDone)
            return;
        const Envelope envelope = Envelope::read(message.envelope);
        const Timestamp expiry = writtenAt + std::chrono::seconds(envelope.ttlSeconds);
        const bool matches = m_filter.matches(envelope.headers);
        const bool hasExpired = matches && envelope.ttlSeconds > 0 && expiry <= m_stored.readAt;

        if (matches && !hasExpired) {
            m_next = m_sifted.offsets.empty() ? offset : m_next;
            m_sifted.offsets.push_back(offset);
            if (envelope.ttlSeconds > 0)
                m_sifted.until = std::min(m_sifted.until.value_or(expiry), expiry);
            m_isDone = m_sifted.offsets.size() >= m_wanted;
        } else if (!m_sifted.offsets.empty()) {
            m_isDone = hasExpired;
        } else {
            m_next = offset + 1;
            m_expired += hasExpired ? 1 : 0;
            if (hasExpired && m_stored.options.deadLetterExpired) {
                m_sifted.deadLetters.push_back(
                    m_stored.deadLetterOf(message, offset, writtenAt, "expired"));
                m_sifted.deadLetters.back().hasExpired = true;
            }
        }
    }

    Sifted finish()
    {
        const Cursor &before = m_stored.cursor;
        // The failures may belong to the message that comes after those that fail the filter.
        const Cursor passed{.next = m_next, .failures = m_expired > 0 ? 0 : before.failures};
        m_sifted.move = m_stored.moveTo(m_next > before.next ? passed : before);
        m_sifted.move->consumed = 0;
        m_sifted.move->expired = m_expired;
        m_sifted.move->isSifted = !m_sifted.offsets.empty();
        return std::move(m_sifted);
    }

private:
    const StoredCursor &m_stored;
    const HeaderFilter &m_filter;
    std::size_t m_wanted;
    std::int64_t m_next;
    std::int64_t m_expired = 0;
    bool m_isDone = false;
    Sifted m_sifted;
};

/// Whether the message at the cursor went out alone for the last time, and its lease expired.
bool hasRunOut(const StoredCursor &stored)
{
    const int most = stored.options.maxDeliveries;
    return most > 0 && stored.cursor.batchEnd == stored.cursor.next + 1
           && stored.deliveries.of(stored.cursor.next) >= most;
}

} // namespace

void Sifted::addTo(Unit &unit) const
{
    if (move)
        unit.moves.push_back(*move);
    unit.deadLetters.insert(unit.deadLetters.end(), deadLetters.begin(), deadLetters.end());
}

QCoro::Task<Result<Sifted>> Sifter::sift(CursorAddress address, std::size_t wanted)
{
    const Result<std::optional<StoredCursor>> found = co_await StoredCursor::read(
        m_context.messagePool, std::move(address), StoredCursor::Purpose::Sift);
    if (!found)
        co_return found.error();
    if (!*found)
        co_return Sifted();
    const StoredCursor &stored = **found;
    if (stored.liveLease || stored.isHeld || stored.isBackingOff || stored.siftEnd == 0)
        co_return Sifted();
    if (hasRunOut(stored))
        co_return co_await giveUpOn(stored);

    const Result<HeaderFilter> filter = stored.filter();
    if (!filter)
        co_return filter.error();
    std::vector<Span> range{{stored.address.partitionId, stored.cursor.next, stored.siftEnd}};
    const Result<std::vector<Span>> spans = co_await m_segments.read(std::move(range));
    if (!spans)
        co_return spans.error().beforeWriting();

    Sieve sieve(stored, *filter, wanted);
    const Span &span = spans->front();
    for (auto placed = span.segments.begin(); placed != span.segments.end() && !sieve.isDone();
         ++placed) {
        const Span part{span.partitionId, span.first, span.end, {*placed}};
        // What comes before a segment that cannot be read still goes out.
        const Result<> read = forEachMessage(part, std::ref(sieve));
        if (!read && placed == span.segments.begin())
            co_return read.error();
        if (!read)
            break;
    }
    Sifted sifted = sieve.finish();
    for (NewDeadLetter &letter : sifted.deadLetters) {
        const Result<> done =
            stored.options.encryptionEnabled ? encrypt(letter.message, {}) : Done{};
        if (!done)
            co_return done.error();
    }
    co_return sifted;
}

QCoro::Task<Result<Sifted>> Sifter::giveUpOn(const StoredCursor &stored)
{
    const std::int64_t offset = stored.cursor.next;
    const int deliveries = stored.deliveries.of(offset);
    const std::string error = "lease expired " + std::to_string(deliveries) + " times";
    const AckEffect effect = effectOfExhaustion(stored.options.retryPolicy());

    Sifted sifted;
    if (effect == AckEffect::Held) {
        sifted.move = stored.moveTo({.next = offset, .failures = stored.cursor.failures});
        sifted.move->holds = true;
        sifted.move->error = error;
        co_return sifted;
    }
    sifted.move = stored.moveTo({.next = offset + 1});
    if (effect == AckEffect::DeadLettered) {
        const auto letter = co_await stored.deadLetterAt(m_segments, offset, error);
        if (!letter)
            co_return letter.error();
        if (*letter)
            sifted.deadLetters.push_back(**letter);
    }
    co_return sifted;
}

QCoro::Task<Result<>> Sifter::passOver(CursorAddress address)
{
    // Enough to outrun a busy partition; the chore's next round takes up the rest.
    constexpr int mostSteps = 100;
    for (int step = 0; step < mostSteps && !m_context.background.isStopping(); ++step) {
        const int epoch = m_context.epoch;
        const Result<Sifted> sifted = co_await sift(address, 1);
        if (!sifted)
            co_return sifted.error();
        if (!sifted->move)
            break;
        Unit unit;
        sifted->addTo(unit);
        const Result<UnitOutcome> outcome = co_await m_committer.commit(unit, epoch);
        if (!outcome)
            co_return outcome.error();
        if (!outcome->isDone() || !sifted->offsets.empty())
            break;
    }
    co_return Done{};
}

} // namespace laneway
