#include "gateway/meter.h"

#include "engine/mint.h"
#include "gateway/log.h"
#include "model/text.h"

#include <QDir>
#include <QSaveFile>

namespace laneway::gateway {
namespace {

using namespace std::chrono_literals;

/// A file's first line. Each further one is: cluster, minute, class, and the four counts.
constexpr std::string_view formatLine = "laneway usage 1\n";
constexpr auto classes =
    std::to_array<std::string_view>({"push", "txn", "delivery", "configure", "read"});

void add(Usage &sum, const Usage &usage)
{
    sum.requests += usage.requests;
    sum.messages += usage.messages;
    sum.bytesIn += usage.bytesIn;
    sum.bytesOut += usage.bytesOut;
}

std::string lineOf(const Uuid &cluster, std::int64_t minute, std::string_view op,
                   const Usage &usage)
{
    std::string line;
    line.reserve(128);
    line.append(cluster.text()).append(" ").append(std::to_string(minute)).append(" ").append(op);
    for (const std::int64_t count : {usage.requests, usage.messages, usage.bytesIn, usage.bytesOut})
        line.append(" ").append(std::to_string(count));
    line += '\n';
    return line;
}

} // namespace

Meter::Meter(const std::string &directory)
    : m_directory(QString::fromStdString(directory)), m_lock(m_directory + "/lock")
{
    m_lock.setStaleLockTime(0);
}

Result<> Meter::open()
{
    const std::string where = m_directory.toStdString() + " (--spool-dir)";
    if (!QDir().mkpath(m_directory))
        return Error::invalid("cannot make the directory for usage, " + where);
    if (!m_lock.tryLock()) {
        return Error::invalid(m_lock.error() == QLockFile::LockFailedError
                                  ? "another gateway keeps its usage in " + where
                                        + "; each needs its own"
                                  : "cannot write in the directory for usage, " + where);
    }
    for (const QFileInfo &file : QDir(m_directory).entryInfoList({"*.usage"}, QDir::Files)) {
        const std::optional<Uuid> id = Uuid::parse(file.completeBaseName().toStdString());
        if (const Result<> read = id ? recover(*id) : Done{}; !read)
            return read.error();
    }
    m_open.id = mintId();
    return Done{};
}

QString Meter::pathOf(const Uuid &batch) const
{
    return m_directory + '/' + QString::fromStdString(batch.toString()) + ".usage";
}

Result<> Meter::recover(const Uuid &id)
{
    QFile file(pathOf(id));
    const std::string name = file.fileName().toStdString();
    if (!file.open(QIODevice::ReadOnly))
        return Error::internal("cannot read " + name + ": " + file.errorString().toStdString());
    const std::string first = file.readLine().toStdString();
    if (first != formatLine && first.starts_with("laneway usage ") && first.ends_with('\n'))
        return Error::internal(name + " was written by a newer gateway; upgrade Laneway");

    Batch batch{id};
    int damaged = 0;
    while (!file.atEnd()) {
        const QByteArray line = file.readLine();
        const QByteArrayList words = line.trimmed().split(' ');
        const auto word = [&words](int index) { return words.value(index).toStdString(); };
        const auto number = [&word](int index) { return parseInteger(word(index)).value_or(-1); };
        const std::optional<Uuid> cluster = Uuid::parse(word(0));
        constexpr std::int64_t lastMinute = std::int64_t(1) << 31;
        if (!line.endsWith('\n') || words.size() != 7 || !cluster
            || std::ranges::count(classes, word(2)) == 0 || number(1) > lastMinute
            || std::min({number(1), number(3), number(4), number(5), number(6)}) < 0) {
            ++damaged;
            continue;
        }
        add(batch.counts[{*cluster, number(1), word(2)}],
            {number(3), number(4), number(5), number(6)});
    }
    if (damaged > 0)
        qCWarning(logGateway, "Damaged lines left out of %s: %d", name.c_str(), damaged);
    m_sealed.push_back(std::move(batch));
    return Done{};
}

void Meter::record(const Uuid &cluster, std::string_view op, const Usage &usage)
{
    const std::int64_t minute = std::chrono::system_clock::now().time_since_epoch() / 1min;
    const std::string line = lineOf(cluster, minute, op, usage);
    const std::lock_guard lock(m_mutex);
    add(m_open.counts[{cluster, minute, std::string(op)}], usage);
    append(line);
}

/// A full disk costs only the protection against a kill, as the counts are in memory too.
void Meter::append(std::string_view line)
{
    const auto write = [this](std::string_view text) {
        return m_file.write(text.data(), qint64(text.size())) == qint64(text.size());
    };
    if (m_hasWriteFailed)
        return;
    if (!m_file.isOpen()) {
        m_file.setFileName(pathOf(m_open.id));
        m_hasWriteFailed =
            !m_file.open(QIODevice::WriteOnly | QIODevice::Unbuffered) || !write(formatLine);
    }
    m_hasWriteFailed = m_hasWriteFailed || !write(line);
    if (m_hasWriteFailed)
        qCWarning(logGateway) << "Cannot write" << m_file.fileName() << m_file.errorString();
}

void Meter::seal()
{
    const std::lock_guard lock(m_mutex);
    if (m_open.counts.empty())
        return;
    m_file.close();
    m_hasWriteFailed = false;
    m_sealed.push_back(std::exchange(m_open, Batch{mintId()}));
}

QCoro::Task<Result<>> Meter::send(Pool &database)
{
    const std::size_t earlier = m_sealed.size();
    seal();
    const bool hasNew = m_sealed.size() > earlier;
    while (!m_sealed.empty()) {
        const Batch &batch = m_sealed.front();
        std::vector<Uuid> clusters;
        std::vector<std::string> ops;
        std::array<std::vector<std::int64_t>, 5> numbers;
        for (const auto &[key, usage] : batch.counts) {
            clusters.push_back(std::get<0>(key));
            ops.push_back(std::get<2>(key));
            const std::array row{std::get<1>(key), usage.requests, usage.messages, usage.bytesIn,
                                 usage.bytesOut};
            for (std::size_t i = 0; i < row.size(); ++i)
                numbers[i].push_back(row[i]);
        }
        const Result<Rows> added = co_await database.query(
            "SELECT laneway_gateway.add_usage($1, $2, $3, $4, $5, $6, $7, $8)", batch.id, clusters,
            numbers[0], ops, numbers[1], numbers[2], numbers[3], numbers[4]);
        if (!added) {
            // An outage may be long, so the line for each request gives way to their sums.
            QSaveFile file(pathOf(m_sealed.back().id));
            if (hasNew && file.open(QIODevice::WriteOnly)) {
                std::string text(formatLine);
                for (const auto &[key, usage] : m_sealed.back().counts)
                    text += lineOf(std::get<0>(key), std::get<1>(key), std::get<2>(key), usage);
                file.write(text.data(), qint64(text.size()));
                file.commit();
            }
            co_return added.error();
        }
        QFile::remove(pathOf(batch.id));
        m_sealed.pop_front();
    }
    co_return Done{};
}

QCoro::Task<> Meter::run(Pool &database, Background &background, Alarms &alarms,
                         std::chrono::milliseconds interval)
{
    Instant nextTrim = now();
    for (bool wasSent = true;;) {
        const bool isLast = background.isStopping();
        const Result<> sent = co_await send(database);
        if (!sent && std::exchange(wasSent, false))
            qCWarning(logGateway, "Usage waits in %s, because %s", qUtf8Printable(m_directory),
                      sent.error().message.c_str());
        wasSent = bool(sent);
        if (isLast)
            break;
        if (sent && now() >= nextTrim) {
            const Result<Rows> more =
                co_await database.query("SELECT laneway_gateway.trim_usage()");
            if (more && !(*more)[0][0].boolean())
                nextTrim = now() + 10min;
        }
        if (!background.isStopping())
            co_await alarms.sleep(interval);
    }
}

} // namespace laneway::gateway
