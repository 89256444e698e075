#pragma once

#include "gateway/accounts/options.h"
#include "model/result.h"

#include <QCoroTask>

namespace laneway::gateway {

enum class Provider { Google, GitHub };

/// An account at a provider.
struct ProviderAccount {
    /// The provider's own id for it, which outlasts a change of address.
    std::string subject;
    /// Only those that the provider has verified, the main one first.
    std::vector<std::string> emails;
};

/// What a provider sent the browser back with, and what proves that this gateway asked for it.
struct Authorization {
    std::string code;
    std::string verifier;
    std::string redirectUri;
};

/// Trades the code for an access token and asks whose it is. `options` must outlive the task. An
/// error's text holds no secret.
QCoro::Task<Result<ProviderAccount>> fetchAccount(Provider provider, const ProviderOptions &options,
                                                  Authorization authorization);

} // namespace laneway::gateway
