#pragma once

#include <array>
#include <chrono>
#include <string>
#include <vector>

namespace laneway {

/// How a broker checks tokens. docs/security.md describes each. An empty text was not given.
struct AuthOptions {
    bool isEnabled = false;
    /// The name of one, or "auto" for all.
    std::string algorithm = "HS256";
    std::string secret;
    std::string publicKeyPem;
    std::string jwksUrl;
    std::chrono::seconds jwksRefreshInterval{3600};
    std::chrono::milliseconds jwksTimeout{5000};

    std::string issuer;
    std::string audience;
    std::chrono::seconds clockSkew{30};

    std::string roleClaim = "role";
    std::string rolesClaim = "roles";
    std::string queuesClaim = "queues";
    /// How tokens spell each Role.
    std::array<std::string, 4> roleSpellings{"admin", "read-write", "read-only", "write-only"};

    /// Paths on which anyone may do anything. One that ends in a slash, but for "/", is a prefix.
    std::vector<std::string> skipPaths{"/health", "/metrics/prometheus", "/metrics", "/"};
    bool guardsMetrics = false;

    /// What a gateway proves itself with. Having one is what turns tenancy on.
    std::string gatewaySecret;
    /// What a caller with neither a token nor that secret is, where it is let in.
    enum class Anonymous { Trusted, Confined, Refused } anonymous = Anonymous::Trusted;
};

} // namespace laneway
