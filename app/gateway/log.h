#pragma once

#include <QLoggingCategory>

namespace laneway::gateway {

Q_DECLARE_LOGGING_CATEGORY(logGateway)

} // namespace laneway::gateway
