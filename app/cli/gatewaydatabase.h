#pragma once

#include "cli/document.h"

namespace laneway {
class Connection;
}

namespace laneway::cli {

/// Runs the commands of `lanectl admin`, which sql/gateway/functions/command_line.sql carries out.
/// A refusal or an outage stops the command.
class GatewayDatabase
{
public:
    /// Creates the gateway's schema if there is none and `mayCreate`. It never updates one:
    /// gateways may be running on it.
    GatewayDatabase(const std::string &url, bool mayCreate);
    ~GatewayDatabase();

    Document inspect(const std::string &command, const Fields &arguments);
    /// A dry run is carried out in full and then rolled back.
    Document administer(const std::string &command, const Fields &arguments, bool isDryRun);

private:
    std::unique_ptr<Connection> m_connection;
};

} // namespace laneway::cli
