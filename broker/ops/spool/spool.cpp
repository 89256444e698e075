#include "ops/spool/spool.h"

#include "engine/meters/meters.h"
#include "engine/support/keys.h"
#include "model/json.h"
#include "model/jsonwriter.h"
#include "ops/spool/spoolfiles.h"
#include "store/segmentcipher.h"

#include <QLoggingCategory>

namespace laneway {
namespace {

using namespace std::chrono_literals;

Q_LOGGING_CATEGORY(logSpool, "laneway.spool")

/// With no more records than this left to replay, a push waits for its partition's instead of
/// joining them. Otherwise a busy partition would never get out of the spool.
constexpr std::int64_t nearlyDrained = 4000;
constexpr auto turnPatience = 5s;

std::vector<std::uint64_t> lanesOf(const Uuid &tenant, const std::vector<PartitionPush> &pushes)
{
    std::vector<std::uint64_t> lanes;
    lanes.reserve(pushes.size());
    for (const PartitionPush &push : pushes)
        lanes.push_back(laneKey(tenant, push.queue, push.partition));
    return lanes;
}

bool hasFailedAs(const PushOutcome &outcome, Error::Kind kind)
{
    return !outcome && outcome.error().kind == kind;
}

/// The commit that a Writer's error names.
std::optional<DoubtfulCommit> doubtOf(const PushOutcome &outcome, const Engine &engine)
{
    if (!hasFailedAs(outcome, Error::Kind::InDoubt))
        return std::nullopt;
    const Result<JsonDocument> details = JsonDocument::parse(outcome.error().details);
    if (!details)
        return std::nullopt;
    const std::optional<std::int64_t> writerId = details->root()["writer"].toInteger();
    const std::optional<std::int64_t> seq = details->root()["commit"].toInteger();
    if (!writerId || !seq)
        return std::nullopt;
    return DoubtfulCommit{engine.brokerId(), {*writerId, *seq}};
}

} // namespace

std::string SpoolStatus::toJson() const
{
    constexpr const char *states[] = {"", "empty", "spooling", "draining", "full"};
    if (state == State::Off)
        return "null";
    return JsonWriter()
        .beginObject()
        .field("state", states[int(state)])
        .field("messages", messages)
        .field("bytes", bytes)
        .field("capBytes", capBytes)
        .field("unreplayable", unreplayable)
        .field("since", since ? std::optional(formatTime(*since, Fraction::Millis)) : std::nullopt)
        .field("folder", folder)
        .field("error", error)
        .endObject()
        .take();
}

Spool::Spool(OpsContext &context) : m_context(context), m_options(context.spool)
{
    m_status.capBytes = std::int64_t(m_options.capBytes);
    m_diskThread.setObjectName("spool");
    m_disk.moveToThread(&m_diskThread);
    m_diskThread.start();
    publish();
    m_context.background.add(run());
}

Spool::~Spool()
{
    m_diskThread.quit();
    m_diskThread.wait();
}

SpoolStatus Spool::status() const
{
    const std::scoped_lock lock(m_mutex);
    return m_published;
}

void Spool::publish()
{
    using State = SpoolStatus::State;
    const bool isFilling = m_isStalled || m_status.isMaintenance;
    m_status.state = !m_options.isOn()                           ? State::Off
                     : m_isFull && (isFilling || m_records == 0) ? State::Full
                     : m_records == 0                            ? State::Empty
                     : isFilling                                 ? State::Spooling
                                                                 : State::Draining;
    if (m_records == 0)
        m_status.since.reset();
    m_isBypassed = m_hasTriedToOpen && m_records == 0 && !m_status.isMaintenance;
    const std::scoped_lock lock(m_mutex);
    m_published = m_status;
}

QCoro::Task<> Spool::run()
{
    while (!m_context.background.isStopping()) {
        if (m_options.isOn() && !m_isOpen) {
            const Result<> opened = co_await open();
            if (!opened
                && std::exchange(m_status.error, opened.error().message) != opened.error().message)
                qCWarning(logSpool)
                    << "Pushes are refused in an outage:" << m_status.error->c_str();
        }
        static_cast<void>(co_await report());
        m_hasTriedToOpen = true;
        publish();
        if (!m_context.background.isStopping())
            co_await m_context.alarms.sleep(1s);
    }
}

QCoro::Task<Result<>> Spool::open()
{
    // Each cell has a folder of its own, so that none is given another's messages.
    const QString root =
        QString::fromStdString(m_options.directory + '/' + m_context.engine.cellId().toString());
    std::unordered_map<std::uint64_t, std::int64_t> lanes;
    SpoolStatus found = m_status;
    const auto note = [&](const SpoolFiles::Placed &placed) {
        const SpoolRecord &record = placed.record;
        ++lanes[laneKey(record.tenant, record.push.queue, record.push.partition)];
        found.messages += record.messageCount();
        found.bytes += placed.size;
        found.since = found.since.value_or(record.spooledAt);
    };
    const auto openFiles = [&] {
        m_files = std::make_unique<SpoolFiles>();
        Result<> result = m_files->open(root, note);
        found.folder = m_files->path().toStdString();
        return result;
    };
    const Result<> opened = co_await onDisk(openFiles);
    if (!opened)
        co_return opened.error();

    m_status = found;
    m_status.error.reset();
    m_lanes = std::move(lanes);
    for (const auto &[lane, records] : m_lanes)
        m_records += records;
    m_isOpen = true;
    if (m_records > 0)
        qCInfo(logSpool) << "The spool holds" << m_status.messages
                         << "messages from an earlier run";
    // It does not begin before the maintenance switch has been read.
    m_context.background.add(drain());
    co_return Done{};
}

QCoro::Task<Result<>> Spool::refresh()
{
    return runOn(&m_context.home, [this] { return report(); });
}

QCoro::Task<Result<>> Spool::report()
{
    if (m_isOpen) {
        const auto countFailed = [this] { return m_files->listSetAside(); };
        const QFileInfoList failed = co_await onDisk(countFailed);
        m_status.unreplayable = failed.size();
        m_status.unreplayableBytes = 0;
        for (const QFileInfo &file : failed)
            m_status.unreplayableBytes += file.size();
        publish();
    }
    const std::string json = m_status.toJson();
    const Result<Rows> rows = co_await m_context.engine.messagePool().query(
        R"(SELECT laneway.report_spool($1, $2::jsonb) AS is_maintenance,
                  ARRAY(SELECT tenant || name FROM laneway.queues WHERE is_encrypted AND $3) AS flagged)",
        m_context.engine.brokerId(), json, !KeyRing::installed()->canEncrypt());
    if (!rows)
        co_return rows.error();
    m_flagged.clear();
    for (const Field queue : (*rows)[0]["flagged"].elements())
        m_flagged.emplace(queue.text());
    m_status.isMaintenance = (*rows)[0]["is_maintenance"].boolean();
    // With the database back, a write that failed is past.
    if (m_isOpen && m_records == 0 && !m_status.isMaintenance) {
        m_isFull = false;
        m_status.error.reset();
    }
    publish();
    co_return Done{};
}

QCoro::Task<std::vector<Spool::Outcome>> Spool::push(Uuid tenant, std::vector<PartitionPush> pushes)
{
    std::vector<bool> isSpooled(pushes.size());
    if (!m_isBypassed) {
        const auto decide = [&] { return route(lanesOf(tenant, pushes)); };
        isSpooled = co_await runOn(&m_context.home, decide);
    }
    const bool isAllDirect = std::ranges::find(isSpooled, true) == isSpooled.end();
    std::vector<PartitionPush> some;
    for (std::size_t i = 0; !isAllDirect && i < pushes.size(); ++i) {
        if (!isSpooled[i])
            some.push_back(pushes[i]);
    }
    const std::vector<PartitionPush> &direct = isAllDirect ? pushes : some;
    std::vector<PushOutcome> stored;
    if (!direct.empty())
        stored = co_await m_context.engine.push(tenant, direct);

    std::vector<Outcome> outcomes;
    std::vector<SpoolRecord> records;
    outcomes.reserve(pushes.size());
    auto next = stored.begin();
    for (std::size_t i = 0; i < pushes.size(); ++i) {
        Outcome &outcome = outcomes.emplace_back(
            Outcome{isSpooled[i] ? PushOutcome(std::vector<Duplicate>()) : std::move(*next++)});
        const auto doubt = doubtOf(outcome.stored, m_context.engine);
        outcome.isSpooled =
            isSpooled[i]
            || (m_options.isOn()
                && (doubt || hasFailedAs(outcome.stored, Error::Kind::Unavailable)));
        if (outcome.isSpooled)
            records.push_back({.tenant = tenant, .push = std::move(pushes[i]), .doubt = doubt});
    }
    if (records.empty())
        co_return outcomes;

    const auto write = [&] { return store(std::move(records)); };
    const std::vector<Result<>> written = co_await runOn(&m_context.home, write);
    auto result = written.begin();
    for (Outcome &outcome : outcomes) {
        if (!outcome.isSpooled)
            continue;
        if (*result)
            outcome.stored = std::vector<Duplicate>();
        else if (!hasFailedAs(outcome.stored, Error::Kind::InDoubt))
            outcome.stored = result->error();
        ++result;
    }
    co_return outcomes;
}

QCoro::Task<Result<>> Spool::awaitTurn(Uuid tenant, const std::vector<PartitionPush> &pushes)
{
    if (m_isBypassed)
        co_return Done{};
    const std::vector<std::uint64_t> lanes = lanesOf(tenant, pushes);
    const auto wait = [&]() -> QCoro::Task<bool> {
        co_await route(lanes);
        co_return std::ranges::any_of(lanes, [this](auto lane) { return m_lanes.contains(lane); });
    };
    const bool isBlocked = co_await runOn(&m_context.home, wait);
    if (isBlocked) {
        co_return Error::unavailable("earlier pushes to that partition are still in this broker's "
                                     "spool; send it again later");
    }
    co_return Done{};
}

/// Says for each partition whether a push to it has to be spooled.
QCoro::Task<std::vector<bool>> Spool::route(std::vector<std::uint64_t> lanes)
{
    const auto hasRecords = [this](std::uint64_t lane) { return m_lanes.contains(lane); };
    const auto isHalted = [this] {
        return m_status.isMaintenance || (m_isStalled && m_records > 0);
    };
    const Instant deadline = now() + turnPatience;
    while (!m_context.background.isStopping()
           && (!m_hasTriedToOpen
               || (!isHalted() && m_records <= nearlyDrained && now() < deadline
                   && std::ranges::any_of(lanes, hasRecords))))
        co_await m_context.alarms.sleep(5ms);

    std::vector<bool> isSpooled;
    isSpooled.reserve(lanes.size());
    for (const std::uint64_t lane : lanes)
        isSpooled.push_back(isHalted() || hasRecords(lane));
    co_return isSpooled;
}

QCoro::Task<std::vector<Result<>>> Spool::store(std::vector<SpoolRecord> records)
{
    const auto time = std::chrono::floor<Timestamp::duration>(std::chrono::system_clock::now());
    const auto start = [&](std::size_t i) {
        records[i].spooledAt = time;
        return storeOne(std::move(records[i]));
    };
    co_return co_await allOf(records.size(), start);
}

QCoro::Task<Result<>> Spool::storeOne(SpoolRecord record)
{
    const std::string why =
        m_status.isMaintenance ? "pushes are in maintenance" : "the database is away";
    if (!m_isOpen)
        co_return Error::unavailable(why + ", and " + m_status.error.value_or("the spool is off"));
    // The database cannot be asked for the queue's flag, so with a key everything is encrypted.
    PartitionPush &push = record.push;
    if (KeyRing::installed()->canEncrypt()
        || m_flagged.contains(record.tenant.toString() + push.queue)) {
        if (const Result<> done = encrypt(push.segments, push.delayed, push.queue); !done)
            co_return done.error();
    }
    Write write{record.encode()};
    const auto size = std::ssize(write.bytes);
    m_isFull = m_status.bytes + size > m_status.capBytes;
    Result<> written = Error::unavailable("the spool is at its limit of "
                                          + std::to_string(m_status.capBytes) + " bytes");
    if (!m_isFull) {
        // Counted first, so that no later push to its partition goes round it.
        count(record, size, 1);
        m_writes.push_back(&write);
        if (!m_isFlushing)
            m_context.background.add(flush());
        written = co_await write.done.wait();
        if (written)
            co_return Done{};
        m_isFull = true;
        count(record, size, -1);
    }
    publish();
    co_return Error::unavailable(why + ", and " + written.error().message);
}

/// What gathers during one fsync shares the next.
QCoro::Task<> Spool::flush()
{
    m_isFlushing = true;
    co_await resumeOn(&m_context.home);
    while (!m_writes.empty()) {
        const std::vector<Write *> writes = std::exchange(m_writes, {});
        std::string bytes;
        for (const Write *write : writes)
            bytes += write->bytes;
        const auto append = [&] { return m_files->append(bytes); };
        const Result<> appended = co_await onDisk(append);
        m_status.error = appended ? std::nullopt : std::optional(appended.error().message);
        for (Write *write : writes)
            write->done.finish(appended);
        if (!m_isDraining)
            m_context.background.add(drain());
    }
    m_isFlushing = false;
}

void Spool::count(const SpoolRecord &record, std::int64_t size, int sign)
{
    const std::uint64_t lane = laneKey(record.tenant, record.push.queue, record.push.partition);
    m_lanes[lane] += sign;
    if (m_lanes[lane] == 0)
        m_lanes.erase(lane);
    m_records += sign;
    m_status.messages += sign * record.messageCount();
    m_status.bytes += sign * size;
    if (sign < 0 || !m_status.since)
        m_status.since = record.spooledAt;
    publish();
}

} // namespace laneway
