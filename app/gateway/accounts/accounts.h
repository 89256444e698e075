#pragma once

#include "gateway/accounts/options.h"

#include <memory>

namespace laneway::gateway {

class Accounts;
struct Services;

/// `services` must outlive it.
[[nodiscard]] std::unique_ptr<Accounts> makeAccounts(Services &services, AccountOptions options);

} // namespace laneway::gateway
