#pragma once

#include "api/router.h"

#include <optional>

namespace laneway {

/// What an audit record says of a change, beside who made it, when and why.
struct AuditedChange {
    /// The name of the operations API's action, where it has one for this.
    std::string_view action;
    std::string summary;
    std::optional<std::string_view> queue;
    std::optional<std::string_view> group;
};

/// The record that laneway.audit_if() and its kin take. Its reason is the header `X-Reason`.
[[nodiscard]] std::string auditEntry(const Call &call, const AuditedChange &change);

/// "billing on partition p-1 of shop.orders", with the parts that are given.
[[nodiscard]] std::string scopeText(std::optional<std::string_view> group, std::string_view queue,
                                    std::optional<std::string_view> partition = std::nullopt);

[[nodiscard]] std::string groupTitle(std::string_view group);

} // namespace laneway
