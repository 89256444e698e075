#pragma once

#include <chrono>
#include <string>
#include <utility>
#include <vector>

namespace laneway {

struct DatabaseOptions {
    /// libpq keywords and their values, later ones winning. A "dbname" that comes first may hold a
    /// whole connection string or URL.
    std::vector<std::pair<std::string, std::string>> parameters;
    /// Connections for reads and administration, opened on demand. Writers have their own.
    int poolSize = 8;
    std::chrono::milliseconds statementTimeout{30'000};
    /// When false, the schema must already be the one this broker needs.
    bool applySchema = true;
};

} // namespace laneway
