#pragma once

#include "model/result.h"

#include <QString>

#include <memory>
#include <string>

namespace laneway {

/// A private PostgreSQL in a data directory, reachable only through a Unix socket.
class LocalCell
{
public:
    /// Creates, starts or adopts the database in `dataDirectory`. Blocks until it accepts
    /// connections.
    static Result<std::unique_ptr<LocalCell>> start(const QString &dataDirectory);

    /// Stops the database.
    ~LocalCell();

    /// A libpq connection string for the database's superuser.
    [[nodiscard]] std::string connectionString() const;
};

} // namespace laneway
