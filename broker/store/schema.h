#pragma once

#include "store/connection.h"

namespace laneway {

/// Checks that the server can hold a cell, then brings the schema `laneway` up to this broker's
/// version in one transaction. With `mayChange` false it only checks that it is there already.
/// A newer schema is refused.
QCoro::Task<Result<>> prepareSchema(Connection &connection, bool mayChange);

} // namespace laneway
