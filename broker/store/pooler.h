#pragma once

#include "store/connection.h"

namespace laneway {

/// Fails if a pooler hands one server session to several clients in turn. Writers' locks, prepared
/// statements and LISTEN all need a session of their own. `mark` must be new.
QCoro::Task<Result<>> checkSessionsAreOwn(Connection &first, DatabaseOptions options, Uuid mark);

} // namespace laneway
