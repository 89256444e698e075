#pragma once

#include "ops/ops.h"

#include <map>
#include <mutex>

namespace laneway {

/// The reports of the current second, so that many consoles cost the database what one does. Only
/// for reports that change with the second and no sooner. Any thread may call its members.
class SharedReports
{
public:
    using Second = std::chrono::sys_seconds;
    /// A tenant, and all else that the report depends on.
    using Key = std::pair<Uuid, std::string>;

    explicit SharedReports(OpsContext &) {}

    [[nodiscard]] std::optional<std::string> find(Second second, const Key &key) const
    {
        const std::scoped_lock lock(m_mutex);
        const auto found = m_reports.find(key);
        if (second != m_second || found == m_reports.end())
            return std::nullopt;
        return found->second;
    }

    /// `second` is the one in which the report was asked for.
    void keep(Second second, const Key &key, const std::string &report)
    {
        constexpr std::size_t mostReports = 64;
        const std::scoped_lock lock(m_mutex);
        if (std::exchange(m_second, second) != second)
            m_reports.clear();
        if (m_reports.size() < mostReports)
            m_reports.emplace(key, report);
    }

private:
    mutable std::mutex m_mutex;
    Second m_second;
    std::map<Key, std::string> m_reports;
};

} // namespace laneway
