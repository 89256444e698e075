#pragma once

#include "ops/report.h"
#include "ops/storedmessage.h"

namespace laneway {

struct NewTrace {
    MessageAddress address;
    std::string_view group;
    std::string_view eventType;
    /// Repeats collapse.
    std::vector<std::string_view> names;
    /// JSON text, which is kept exactly.
    std::string_view data;
};

struct Trace {
    std::string transactionId;
    std::string eventType;
    std::string data;
    /// The rest of it, as a JSON object.
    std::string factsJson;
};

/// Gives the trace's id. The message need not exist.
QCoro::Task<Result<Uuid>> recordTrace(TenantAccess access, const NewTrace &trace);

/// Oldest first.
QCoro::Task<Result<Page<Trace>>> tracesAt(TenantAccess access, MessageAddress address,
                                          Paging paging);
/// Oldest first, and only those whose partition exists.
QCoro::Task<Result<Page<Trace>>> tracesNamed(TenantAccess access, std::string_view name,
                                             Paging paging);
/// The most recently used first.
Report listTraceNames(TenantAccess access, Paging paging);

} // namespace laneway
