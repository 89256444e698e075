#pragma once

#include "engine/movers/load.h"
#include "store/connection.h"

#include <array>

namespace laneway {

/// A table in which messages wait.
struct Source {
    /// The column of laneway.find_due() that says whether it has work.
    const char *name;
    /// A bounded batch of what is due, leaving out the busy lanes if it can.
    QCoro::Task<Result<std::vector<Load>>> (*read)(Connection &connection,
                                                   std::vector<std::string> busyLanes);
};

/// The most urgent first.
extern const std::array<Source, 3> sources;

} // namespace laneway
