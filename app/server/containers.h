#pragma once

#include "http/httpserver.h"

#include <QString>

namespace laneway {

/// Whether a network interface of that name joins this machine's containers.
[[nodiscard]] bool isContainerBridge(const QString &interfaceName);

/// Listens on every address, but serves only this machine and the networks of its containers.
void admitLocalContainers(HttpOptions &options);

} // namespace laneway
