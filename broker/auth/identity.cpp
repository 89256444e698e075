#include "auth/identity.h"

#include <algorithm>

namespace laneway {
namespace {

/// The earliest place for each piece between stars leaves the most for the pieces after it.
bool fits(std::string_view pattern, std::string_view name)
{
    std::size_t star = pattern.find('*');
    if (star == std::string_view::npos)
        return pattern == name;
    if (!name.starts_with(pattern.substr(0, star)))
        return false;
    name.remove_prefix(star);
    pattern.remove_prefix(star + 1);
    while ((star = pattern.find('*')) != std::string_view::npos) {
        const std::size_t at = name.find(pattern.substr(0, star));
        if (at == std::string_view::npos)
            return false;
        name.remove_prefix(at + star);
        pattern.remove_prefix(star + 1);
    }
    return name.ends_with(pattern);
}

} // namespace

std::optional<std::string_view> Identity::role() const
{
    for (std::size_t role = 0; role < roles.size(); ++role) {
        if (roles[role])
            return roleNames.at(role);
    }
    return std::nullopt;
}

bool Identity::mayUse(std::string_view queue) const
{
    return !queues || std::ranges::any_of(*queues, [queue](const std::string &pattern) {
        return fits(pattern, queue);
    });
}

} // namespace laneway
