#pragma once

#include "ops/control.h"

namespace laneway {

/// The message that a group has next in a partition, as laneway.pass_head() takes it.
struct HeadMessage {
    /// A JSON object, which has no members if there is no such message.
    std::string facts = "{}";
    /// A segment body that holds the one message.
    std::string body;
};

/// `defaultError` is its dead letter's error if the cursor remembers none.
QCoro::Task<Result<HeadMessage>> readHead(TenantAccess access, CursorName cursor,
                                          std::string_view defaultError);

} // namespace laneway
