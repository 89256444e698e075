#pragma once

#include "model/timestamp.h"

#include <array>
#include <bitset>
#include <optional>
#include <string>
#include <vector>

namespace laneway {

enum Role { AdminRole, ReadWriteRole, ReadOnlyRole, WriteOnlyRole };
inline constexpr std::array<std::string_view, 4> roleNames{"admin", "read-write", "read-only",
                                                           "write-only"};

/// Who calls, and what they may do.
struct Identity {
    /// Empty if the token names none.
    std::string subject;
    /// Indexed by Role.
    std::bitset<roleNames.size()> roles;
    /// Patterns of the only queues that it may use, in which `*` stands for any text.
    std::optional<std::vector<std::string>> queues;
    /// To its tenant: it may not see or change what all tenants of the cell share.
    bool isConfined = false;
    bool isFromGateway = false;

    std::optional<Timestamp> issuedAt;
    std::optional<Timestamp> notBefore;
    std::optional<Timestamp> expiresAt;

    /// The name of its strongest role.
    [[nodiscard]] std::optional<std::string_view> role() const;
    [[nodiscard]] bool mayUse(std::string_view queue) const;
};

} // namespace laneway
