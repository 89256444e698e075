#pragma once

// Getting a session from a gateway.

#include "cli/invocation.h"

namespace laneway::cli {

[[nodiscard]] Option passwordFileOption();

/// From the file that the option `fileKey` names, else from a prompt, else from standard input. A
/// prompt asks twice for one that `isNew`.
[[nodiscard]] std::string readSecret(const Invocation &call, const std::string &fileKey,
                                     const std::string &title, bool isNew);

/// Whether a gateway gave this token to a user. Its signature is not checked.
[[nodiscard]] bool isSessionToken(std::string_view token);

/// --method, or else the one that suits the other options and the server.
[[nodiscard]] std::string signInMethod(const Invocation &call, Cell &server);

/// Gives the token of a new session. `method` is not "token".
[[nodiscard]] std::string signIn(const Invocation &call, Cell &gateway, const std::string &method);

/// The cluster to save: the given one, else `former`, else the host's, else the first. `me` is the
/// reply of /auth/me.
[[nodiscard]] std::string chooseCluster(const Invocation &call, const Document &me,
                                        const std::string &former);

} // namespace laneway::cli
