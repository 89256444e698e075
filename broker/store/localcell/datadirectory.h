#pragma once

#include "localcell/platform.h"

namespace laneway {

/// A local cell's directory, held by one broker at a time.
class DataDirectory
{
public:
    /// Creates the directory if need be, takes its lock, checks its format and chooses the
    /// database's user.
    static Result<DataDirectory> open(const QString &path);

    /// The user that the database runs as.
    [[nodiscard]] const platform::Account &account() const { return m_account; }
    /// The major version of PostgreSQL that wrote the data, if there is any.
    [[nodiscard]] Result<std::optional<int>> dataVersion() const;

    /// PostgreSQL's own data directory. It is complete if it exists.
    [[nodiscard]] QString cluster() const { return m_path + "/postgres"; }
    /// Where initdb works.
    [[nodiscard]] QString unfinishedCluster() const { return m_path + "/postgres.new"; }
    [[nodiscard]] QString socketDirectory() const { return m_path + "/postgres.socket"; }
    [[nodiscard]] QString configuration() const { return m_path + "/postgres.conf"; }
    [[nodiscard]] QString log() const { return m_path + "/postgres.log"; }
    /// Locked for as long as any process of the database lives.
    [[nodiscard]] QString databaseLock() const { return m_path + "/postgres.lock"; }

private:
    DataDirectory() = default;

    Result<> lock();
    Result<> checkFormat() const;
    Result<> chooseAccount();

    QString m_path;
    platform::Account m_account;
    std::unique_ptr<platform::PrivateFile> m_brokerLock;
};

/// A small file's content; empty if it cannot be read.
[[nodiscard]] QByteArray readFile(const QString &path);

} // namespace laneway
