#pragma once

#include "engine/support/alarms.h"
#include "engine/support/tasks.h"
#include "store/pool.h"

#include <QFile>
#include <QLockFile>

#include <mutex>

namespace laneway::gateway {

struct Usage {
    std::int64_t requests = 0;
    std::int64_t messages = 0;
    std::int64_t bytesIn = 0;
    std::int64_t bytesOut = 0;
};

/// Counts what clusters use, and adds it to the database in batches. Each count is first appended
/// to its batch's file, which the next run sends if this one is killed. The files are not synced.
class Meter
{
public:
    explicit Meter(const std::string &directory);

    /// Takes the directory for this process, and reads what an earlier one left there.
    Result<> open();

    /// `op` is a class of usage_minutes. Any thread may call it.
    void record(const Uuid &cluster, std::string_view op, const Usage &usage);

    /// Sends batches until the background stops, and then once more.
    QCoro::Task<> run(Pool &database, Background &background, Alarms &alarms,
                      std::chrono::milliseconds interval);

private:
    /// A cluster, a minute since the epoch, and a class.
    using Key = std::tuple<Uuid, std::int64_t, std::string>;

    struct Batch {
        Uuid id;
        std::map<Key, Usage> counts;
    };

    [[nodiscard]] QString pathOf(const Uuid &batch) const;
    Result<> recover(const Uuid &id);
    void append(std::string_view line);
    void seal();
    QCoro::Task<Result<>> send(Pool &database);

    QString m_directory;
    QLockFile m_lock;
    std::deque<Batch> m_sealed;

    std::mutex m_mutex;
    Batch m_open;
    QFile m_file;
    bool m_hasWriteFailed = false;
};

} // namespace laneway::gateway
