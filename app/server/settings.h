#pragma once

#include "api/broker.h"
#include "model/result.h"

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace laneway {

using Environment = std::map<std::string, std::string>;

/// The user's own PostgreSQL, as given. An empty or absent field was not given.
struct DatabaseAddress {
    std::string url;
    std::string host;
    std::string port;
    std::string user;
    std::string password;
    std::string name;
    std::optional<bool> useTls;
    std::optional<bool> verifyCertificate;
    /// The path of the certificate authorities to trust.
    std::string rootCertificate;
};

/// How lanewayd is to run. docs/configuration.md describes each setting.
struct Settings {
    BrokerOptions broker;
    bool allowAnonymous = false;
    bool requiresTenancy = false;
    /// True starts the demo, and false forbids it.
    std::optional<bool> demo;

    /// Its parameters are empty when the local cell is to be used.
    DatabaseOptions database;
    DatabaseAddress address;
    /// Empty for the default.
    std::string dataDirectory;
    std::string postgresBinaryDirectory;

    /// The key that encrypts, and a list of those that only decrypt, as KeyRing reads them.
    std::string encryptionKey;
    std::string oldEncryptionKeys;

    /// For QLoggingCategory::setFilterRules().
    std::string logRules;
    bool logsJson = false;
    /// Something to tell the user about each setting that was accepted but does nothing.
    std::vector<std::string> notices;
    /// When not empty, the command line asked only for this text: the help or the version.
    std::string answer;

    /// The data directory, given or not, as an absolute path.
    [[nodiscard]] QString dataPath() const;
    [[nodiscard]] bool usesLocalCell() const { return database.parameters.empty(); }
    [[nodiscard]] bool offersDemo() const
    {
        return demo.value_or(usesLocalCell() && !broker.auth.isEnabled
                             && broker.auth.gatewaySecret.empty());
    }
};

/// Reads the command line, less the program's name, and then the environment for what it leaves
/// out. An error names the setting as the user spelt it, and never quotes a secret.
Result<Settings> readSettings(const std::vector<std::string> &arguments,
                              const Environment &environment);

} // namespace laneway
