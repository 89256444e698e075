#pragma once

#include "store/connection.h"

namespace laneway {

/// A versioned schema; by default a cell's.
struct SchemaSource {
    const char *name = "laneway";
    /// The embedded folder that holds migrations/ and functions/.
    const char *folder = ":/sql/";
    /// What errors call this process.
    const char *owner = "broker";
};

/// Checks that the server is fit for Laneway, then brings the schema up to this program's version
/// in one transaction. With `mayChange` false it only checks that it is there already. A newer
/// schema is refused.
QCoro::Task<Result<>> prepareSchema(Connection &connection, bool mayChange,
                                    SchemaSource source = SchemaSource());

} // namespace laneway
