#pragma once

#include "client/profiles.h"

#include <optional>

namespace laneway::cli {

class Invocation;

/// A named way to reach a cell: a profile of the desktop console, or an entry of queenctl's file.
struct Context {
    /// Its `id` is empty unless it is in the profile store.
    Profile profile;
    /// These two come only from queenctl's file.
    std::string tokenReference;
    bool isInsecure = false;

    [[nodiscard]] std::string name() const { return profile.name.toStdString(); }
};

/// The contexts that a run of lanectl can see. queenctl's file is only ever read.
class Contexts
{
public:
    /// With `queenFile`, only those in it. Otherwise the profiles, then ~/.queen/config.yaml.
    explicit Contexts(const std::string &queenFile);

    [[nodiscard]] const std::vector<Context> &all() const { return m_all; }
    [[nodiscard]] std::optional<Context> find(const std::string &name) const;
    /// Stops the command if there is none.
    [[nodiscard]] Context named(const std::string &name) const;
    /// Empty if none was chosen.
    [[nodiscard]] const std::string &current() const { return m_current; }
    /// Chooses one for later runs, or none.
    static void use(const std::optional<Context> &context);

private:
    void readQueenFile(const std::string &path);

    std::vector<Context> m_all;
    std::string m_current;
};

/// --config, else its variable.
[[nodiscard]] std::string queenFileOf(const Invocation &invocation);

/// The context that the options and variables choose. It has no name if they give a server.
[[nodiscard]] Context chosenContext(const Invocation &invocation);
/// Those of the options or variables; empty if they give none.
[[nodiscard]] std::string givenToken(const Invocation &invocation);
[[nodiscard]] std::string givenCluster(const Invocation &invocation);
/// With the given token and cluster, or else the context's own.
[[nodiscard]] CellAddress addressOf(const Context &context, const Invocation &invocation);

[[nodiscard]] ProfileSecrets readSecrets(const Profile &profile);
/// Empty secrets remove the keychain's entry.
void writeSecrets(const Profile &profile, const ProfileSecrets &secrets);

} // namespace laneway::cli
