#pragma once

#include "server/settings.h"

namespace laneway {

/// These apply only when there is no URL.
inline constexpr const char *defaultDatabaseHost = "localhost";
inline constexpr const char *defaultDatabasePort = "5432";
/// The user, its password and the database.
inline constexpr const char *defaultDatabaseLogin = "postgres";

using ConnectionParameters = decltype(DatabaseOptions::parameters);

/// Accepts a libpq URL or connection string. The error quotes none of it.
Result<> checkDatabaseUrl(const std::string &url);

/// The path of a file with these certificate authorities, which are given as a path or as PEM text.
Result<std::string> rootCertificateFile(const std::string &given);

/// Refuses settings that contradict each other.
Result<> checkDatabaseTls(const DatabaseAddress &address);

/// Empty if `address` names no database. Its separate fields override its URL.
[[nodiscard]] ConnectionParameters connectionParameters(const DatabaseAddress &address,
                                                        const Environment &environment);

/// The database's name and host, fit to print.
[[nodiscard]] std::string describeDatabase(const DatabaseAddress &address);

} // namespace laneway
