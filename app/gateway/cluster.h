#pragma once

#include "gateway/plan.h"
#include "model/uuid.h"

#include <map>

namespace laneway::gateway {

/// Brokers that share one database.
struct Cell {
    std::string slug;
    std::vector<std::string> urls;
    /// The brokers' LANEWAY_GATEWAY_SECRET.
    std::string secret;
};

/// Why a cluster takes no pushes. If several apply, the first listed is given.
enum class PushBlock { None, Status, Storage, MonthlyQuota };

/// One private namespace of queues. Its id is its tenant in the cell.
struct Cluster {
    Uuid id;
    std::string slug;
    /// It or its tenant is suspended or being deleted.
    bool isSuspended = false;
    PushBlock pushBlock = PushBlock::None;
    Plan plan;
    Cell cell;
};

enum class Role { Viewer, Consumer, Producer, Admin };

/// A person who has signed in.
struct User {
    Uuid id;
    std::string email;
    /// Flagged as one, on a gateway that allows operators. An operator is admin everywhere.
    bool isOperator = false;
    /// By cluster id.
    std::map<Uuid, Role> roles;
    /// When the token that proved all this ends.
    Timestamp expiresAt;

    [[nodiscard]] std::optional<Role> roleOn(const Cluster &cluster) const
    {
        if (isOperator)
            return Role::Admin;
        const auto found = roles.find(cluster.id);
        return found == roles.end() ? std::nullopt : std::optional(found->second);
    }
};

} // namespace laneway::gateway
