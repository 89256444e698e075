#pragma once

#include "server/gatewaysettings.h"

#include <stop_token>

namespace laneway {

/// One run of a gateway on the calling thread, as hostBroker() is of a broker. Once it serves,
/// `onServing` is given its URL and a description of its database.
Result<> hostGateway(GatewaySettings settings, std::stop_source stop,
                     const std::function<void(const QString &, const std::string &)> &onServing);

} // namespace laneway
