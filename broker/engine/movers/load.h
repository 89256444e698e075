#pragma once

#include "engine/requests.h"
#include "store/rows.h"

#include <map>
#include <unordered_set>

namespace laneway {

/// Messages for one partition. Each push must land before the next is tried.
struct Load {
    /// The partition's name in the cell, from laneway.lane_name().
    std::string lane;
    Uuid tenant;
    std::vector<PartitionPush> pushes;
    /// When each of its timers and delayed pushes was due.
    std::vector<Timestamp> dueTimes;
    /// Why the messages after these have to wait.
    std::optional<Error> obstacle;
};

/// Sorts the rows of one table into loads, keeping each partition's order.
class LoadPacker
{
public:
    enum class Dedup { Apply, Ignore };

    LoadPacker(SpentRow::Table table, Dedup dedup)
        : m_table(table), m_ignoresDedup(dedup == Dedup::Ignore)
    {
    }

    /// The row has `id`, `lane`, `tenant`, `queue` and `partition`, and a timer's `deliver_at`.
    /// Given a `group`, no other is to see the message.
    void add(const Rows::Row &row, const Message &message,
             std::optional<std::string_view> group = std::nullopt);
    /// The row's message cannot be read now, so it and all later ones of its partition wait.
    void holdBack(const Rows::Row &row, const Error &obstacle);
    [[nodiscard]] std::vector<Load> finish();

private:
    struct OpenPush {
        PartitionPush push;
        SegmentWriter writer;
        std::unordered_set<IdHash, IdHash::Hasher> hashes;
    };

    struct OpenLoad {
        Load load;
        /// By audience.
        std::map<std::optional<std::string>, OpenPush> pushes;
    };

    static void seal(OpenPush &open);

    SpentRow::Table m_table;
    bool m_ignoresDedup;
    std::map<std::string, OpenLoad> m_loads;
};

} // namespace laneway
