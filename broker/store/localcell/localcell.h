#pragma once

#include "model/result.h"

#include <QString>

#include <memory>
#include <stop_token>
#include <string>

namespace laneway {

struct LocalCellOptions {
    /// The folder that holds `postgres` and `initdb`. When empty, they are searched for.
    QString binaryDirectory;
    /// Whether a database that dies is started again, at the same address.
    bool restartsDatabase = false;
    /// Makes start() give up early.
    std::stop_token cancellation;
};

/// A private PostgreSQL in a data directory, reachable only through a Unix socket.
class LocalCell
{
public:
    /// Creates, starts or adopts the database in `dataDirectory`. Blocks until it accepts
    /// connections. Under root the database runs as an unprivileged user, who must be able to
    /// enter every folder above `dataDirectory`.
    static Result<std::unique_ptr<LocalCell>> start(const QString &dataDirectory,
                                                    const LocalCellOptions &options = {});

    /// Deletes the database in `dataDirectory`, and nothing else there. Refused while it is in use.
    static Result<> erase(const QString &dataDirectory);

    /// `laneway` in the XDG data home, or /var/lib/laneway for root.
    [[nodiscard]] static QString defaultDataDirectory();

    /// Removes libpq's variables from this process's environment. connectionString() overrides
    /// most, but no connection string can override PGSERVICE or PGTZ. Call it before any thread
    /// is started.
    static void clearLibpqEnvironment();

    /// Stops the database.
    ~LocalCell();

    /// A libpq connection string for the database's superuser.
    [[nodiscard]] std::string connectionString() const;

    /// The process id of the database's postmaster, or 0 while there is none.
    [[nodiscard]] int databaseProcessId() const;

private:
    struct Private;
    explicit LocalCell(std::unique_ptr<Private> state);
    std::unique_ptr<Private> d;
};

} // namespace laneway
