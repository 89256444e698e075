#pragma once

#include "localcell/datadirectory.h"

#include <stop_token>

namespace laneway {

/// The PostgreSQL server of one data directory.
///
/// Process ids are reused, so they never decide whether the database is alive. Every process of
/// it inherits a lock instead, which is free exactly when the last of them is gone.
class Postmaster
{
public:
    static constexpr int port = 5432;
    static constexpr const char *superuser = "laneway";

    Postmaster(DataDirectory directory, QString binaryDirectory);
    /// Stops the database.
    ~Postmaster();
    Q_DISABLE_COPY_MOVE(Postmaster)

    /// Adopts a running database, or creates and starts one, and waits until it is ready.
    Result<> start(const std::stop_token &cancellation);

    /// 0 unless it is running. Safe on any thread.
    [[nodiscard]] int processId() const;
    /// Fixed once start() has succeeded.
    [[nodiscard]] const QString &socketDirectory() const { return m_socketDirectory; }

private:
    using Lock = std::unique_ptr<platform::PrivateFile>;

    /// Gives null while a process of the database lives.
    [[nodiscard]] Result<Lock> tryLock() const;
    bool adopt();
    Result<> initialize(const Lock &lock, const std::stop_token &cancellation);
    Result<> prepareSocketDirectory();
    Result<> launch(const Lock &lock, const std::stop_token &cancellation);
    Result<> spawn(const QString &program, const QStringList &arguments, const Lock &lock);
    [[nodiscard]] Error failureFromLog(const std::string &summary) const;
    bool shutDown(platform::Shutdown mode);

    DataDirectory m_directory;
    QString m_binaryDirectory;
    QString m_socketDirectory;
    /// The last process spawned, until it is collected.
    int m_child = 0;
    /// Where that process's output begins in the log.
    qint64 m_logOffset = 0;
    bool m_ownsDatabase = false;
};

} // namespace laneway
