#pragma once

#include <chrono>
#include <string>
#include <vector>

namespace laneway::gateway {

/// An OAuth 2 provider. It is offered if it has a client id.
struct ProviderOptions {
    std::string authorizeUrl;
    std::string tokenUrl;
    std::string userUrl;
    std::string clientId;
    std::string clientSecret;
};

/// How people sign in. docs/accounts.md describes each. An empty text was not given.
struct AccountOptions {
    /// With neither, the gateway keeps an Ed25519 key in its database.
    std::string secret;
    std::string privateKeyPem;
    std::chrono::seconds sessionLife{86'400};

    std::string cookieName = "queen_session";
    std::string cookieDomain;
    /// Like "https://gateway.example.com".
    std::string publicUrl;
    /// Addresses and CIDR blocks whose X-Forwarded-For and X-Forwarded-Proto are believed.
    std::vector<std::string> trustedProxies;

    ProviderOptions google{"https://accounts.google.com/o/oauth2/v2/auth",
                           "https://oauth2.googleapis.com/token",
                           "https://openidconnect.googleapis.com/v1/userinfo"};
    ProviderOptions github{"https://github.com/login/oauth/authorize",
                           "https://github.com/login/oauth/access_token",
                           "https://api.github.com/user"};
    bool admitsStrangers = false;
    std::string strangersTenant = "guests";
};

} // namespace laneway::gateway
