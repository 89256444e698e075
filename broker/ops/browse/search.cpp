#include "ops/browse/search.h"

#include "model/jsonwriter.h"
#include "ops/browse/bookmark.h"
#include "store/segment.h"

namespace laneway {
namespace {

/// The functions of ops_search.sql, the quickest first.
enum Stage : std::int64_t {
    Names,
    PartitionNames,
    TransactionIds,
    DeadLetters,
    LikelySegments,
    OtherSegments,
    Finished,
};

constexpr std::array<const char *, Finished> stageSql{
    "SELECT * FROM laneway.search_names(($1, $2, $3, $4, $5, $6)::laneway.search)",
    "SELECT * FROM laneway.search_partitions(($1, $2, $3, $4, $5, $6)::laneway.search)",
    "SELECT * FROM laneway.search_transaction_ids(($1, $2, $3, $4, $5, $6)::laneway.search)",
    "SELECT * FROM laneway.search_dead_letters(($1, $2, $3, $4, $5, $6)::laneway.search)",
    "SELECT * FROM laneway.search_bodies(($1, $2, $3, $4, $5, $6)::laneway.search, true)",
    "SELECT * FROM laneway.search_bodies(($1, $2, $3, $4, $5, $6)::laneway.search, false)"};

/// About what share of the work, in millionths, each stage is.
constexpr std::int64_t whole = 1'000'000;
constexpr std::array<std::int64_t, Finished> textShares{0, 100'000, 800'000, 100'000, 0, 0};
constexpr std::array<std::int64_t, Finished> uuidShares{0, 10'000, 80'000, 10'000, 50'000, 850'000};

/// When a version 7 UUID was made.
std::optional<Timestamp> mintedAt(const std::optional<Uuid> &id)
{
    const auto millis = std::int64_t(id.value_or(Uuid()).high() >> 16);
    if (!id || (id->high() >> 12 & 15) != 7 || millis > Bookmark::highest / 1000)
        return std::nullopt;
    return Timestamp(std::chrono::milliseconds(millis));
}

class Search
{
public:
    Search(TenantAccess access, std::string text)
        : m_access(access), m_text(std::move(text)), m_id(Uuid::parse(m_text))
    {
        m_json.beginObject().key("items").beginArray();
    }

    Result<> resume(std::string_view after)
    {
        const Result<Bookmark> mark = Bookmark::read(after, 4);
        if (!mark || mark->numbers[0] >= Finished)
            return Bookmark::refusal();
        m_stage = mark->numbers[0];
        m_position = mark->numbers[1];
        m_hasMessage = mark->numbers[2] != 0;
        m_messages = mark->numbers[3];
        return Done{};
    }

    [[nodiscard]] bool isComplete() const { return m_stage == Finished; }
    [[nodiscard]] bool hasItems() const { return m_hasItems; }

    QCoro::Task<Result<>> step()
    {
        const IdHash hash = IdHash::of(m_text);
        const Statement statement(stageSql.at(std::size_t(m_stage)), m_access.tenant, m_text,
                                  Bytes{hash.view()}, m_id, mintedAt(m_id), m_position);
        const Result<Rows> rows = co_await m_access.engine.adminPool().run(statement);
        if (!rows)
            co_return rows.error();
        std::optional<std::int64_t> next;
        for (const Rows::Row row : *rows) {
            if (!row["next_position"].isNull()) {
                next = row["next_position"].integer();
                m_stageDone = row["done"].integer();
            } else if (!row["body"].isNull()) {
                const Result<> looked = co_await lookInto(row);
                if (!looked)
                    co_return looked.error();
            } else {
                add(row["item"].text());
            }
        }
        advance(next);
        co_return Done{};
    }

    /// Counts the tenant's messages, once, and not before the names have been answered.
    QCoro::Task<Result<>> measure()
    {
        if (m_messages > 0 || m_stage <= PartitionNames)
            co_return Done{};
        const Result<Rows> rows = co_await m_access.engine.adminPool().query(
            "SELECT laneway.search_size($1)", m_access.tenant);
        if (!rows)
            co_return rows.error();
        m_messages = (*rows)[0][0].integer() + 1;
        co_return Done{};
    }

    std::string reply()
    {
        const auto &shares = m_id ? uuidShares : textShares;
        std::int64_t done = isComplete() ? whole : 0;
        for (std::int64_t stage = 0; !isComplete() && stage <= m_stage; ++stage)
            done += shares.at(std::size_t(stage)) * (stage < m_stage ? whole : m_stageDone) / whole;
        const std::int64_t of = std::max<std::int64_t>(m_messages - 1, 0);
        const Bookmark next{{m_stage, m_position, m_hasMessage ? 1 : 0, m_messages}, {}};
        const auto now = std::chrono::floor<Timestamp::duration>(std::chrono::system_clock::now());
        m_json.endArray()
            .field("next", isComplete() ? std::nullopt : std::optional(next.text()))
            .field("asOf", formatTime(now, Fraction::Millis));
        m_json.key("scan")
            .beginObject()
            .field("scanned", std::int64_t(double(of) * (double(done) / whole)))
            .field("of", m_messages > 0 ? std::optional(of) : std::nullopt)
            .field("complete", isComplete());
        return m_json.endObject().endObject().take();
    }

private:
    void add(std::string_view itemJson)
    {
        m_json.value(RawJson{minified(itemJson)});
        m_hasItems = true;
        m_hasMessage = m_hasMessage || m_stage == TransactionIds || m_stage >= LikelySegments;
    }

    /// Adds a candidate if its body holds the message id.
    QCoro::Task<Result<>> lookInto(Rows::Row candidate)
    {
        const Result<SegmentReader> segment = SegmentReader::open(candidate["body"].text());
        if (!segment)
            co_return segment.error();
        const std::span<const Message> messages = segment->messages();
        const auto found = std::ranges::find(messages, m_id.value_or(Uuid()), &Message::id);
        if (found == messages.end())
            co_return Done{};
        if (!candidate["item"].isNull()) {
            add(candidate["item"].text());
            co_return Done{};
        }
        const Statement statement("SELECT * FROM laneway.message_item($1, $2, $3, 'Message id')",
                                  m_access.tenant, candidate["partition_id"].integer(),
                                  candidate["first_offset"].integer()
                                      + std::int64_t(found - messages.begin()));
        const Result<Rows> items = co_await m_access.engine.adminPool().run(statement);
        if (!items)
            co_return items.error();
        for (const Rows::Row item : *items)
            add(item[0].text());
        co_return Done{};
    }

    void advance(std::optional<std::int64_t> next)
    {
        m_position = next.value_or(0);
        if (!next) {
            ++m_stage;
            m_stageDone = 0;
        }
        // Only a message id needs bodies opened, and it names one message.
        if (m_stage >= LikelySegments && (!m_id || m_hasMessage))
            m_stage = Finished;
    }

    TenantAccess m_access;
    std::string m_text;
    std::optional<Uuid> m_id;
    std::int64_t m_stage = Names;
    std::int64_t m_position = 0;
    /// In millionths.
    std::int64_t m_stageDone = 0;
    bool m_hasMessage = false;
    /// One more than the tenant's messages; zero until they are counted.
    std::int64_t m_messages = 0;
    JsonWriter m_json;
    bool m_hasItems = false;
};

} // namespace

Report search(TenantAccess access, std::string text, std::string after)
{
    const Instant deadline = std::chrono::steady_clock::now() + scanPatience;
    Search search(access, std::move(text));
    if (const Result<> resumed = after.empty() ? Result<>(Done{}) : search.resume(after); !resumed)
        co_return resumed.error();

    Result<> stepped = Done{};
    do {
        stepped = co_await search.step();
    } while (stepped && !search.isComplete() && !search.hasItems()
             && std::chrono::steady_clock::now() < deadline);
    if (stepped)
        stepped = co_await search.measure();
    if (!stepped)
        co_return stepped.error();
    co_return search.reply();
}

} // namespace laneway
