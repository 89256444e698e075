#pragma once

#include "model/result.h"

#include <cstdint>
#include <string>
#include <string_view>

namespace laneway {

/// Where a broker is, and how to identify oneself to it.
struct Endpoint {
    bool usesTls = false;
    std::string host;
    std::uint16_t port = 0;
    /// The host and port as a `Host` header gives them.
    std::string authority;
    /// Encoded, and either empty or like "/behind/proxy".
    std::string pathPrefix;
    /// A bearer token, or empty for none.
    std::string token;

    /// Reads `http[s]://host[:port][/prefix]`. An error never quotes the token or a password.
    static Result<Endpoint> parse(std::string_view url, std::string_view token = {});

    [[nodiscard]] std::string url() const;
};

} // namespace laneway
