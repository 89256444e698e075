#pragma once

#include "gateway/accounts/options.h"
#include "gateway/options.h"
#include "server/settingstable.h"

namespace laneway {

/// How `lanewayd gateway` is to run. docs/configuration.md describes each setting.
struct GatewaySettings {
    gateway::GatewayOptions gateway;
    gateway::AccountOptions accounts;

    /// Its parameters are empty when a private PostgreSQL is to be used. Requests wait for these
    /// statements, so they are given up on early.
    DatabaseOptions database{.statementTimeout = std::chrono::seconds(10)};
    DatabaseAddress address;
    /// Absolute, once the settings have been read.
    std::string dataDirectory;
    std::string postgresBinaryDirectory;

    std::string logRules;
    bool logsJson = false;
    std::vector<std::string> notices;
    /// When not empty, the command line asked only for this text: the help or the version.
    std::string answer;

    [[nodiscard]] bool usesLocalCell() const { return database.parameters.empty(); }
};

/// Every setting, bound to the fields of `settings`, whose present values are the defaults.
[[nodiscard]] std::vector<Setting> gatewaySettingsTable(GatewaySettings &settings);

/// As readSettings(), for the arguments after `gateway`.
Result<GatewaySettings> readGatewaySettings(const std::vector<std::string> &arguments,
                                            const Environment &environment);

} // namespace laneway
