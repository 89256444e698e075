#include "engine/movers/load.h"

namespace laneway {

void LoadPacker::add(const Rows::Row &row, const Message &message,
                     std::optional<std::string_view> group)
{
    auto &[load, pushes] = m_loads[std::string(row["lane"].text())];
    if (load.obstacle)
        return;
    load.tenant = row["tenant"].uuid();
    if (m_table == SpentRow::Table::Timers)
        load.dueTimes.push_back(row["deliver_at"].time());
    OpenPush &open = pushes[std::optional<std::string>(group)];

    // An id may not repeat within a segment, nor within a push that is deduplicated.
    const IdHash hash = IdHash::of(message.transactionId);
    if (open.hashes.contains(hash)) {
        seal(open);
        if (!m_ignoresDedup)
            load.pushes.push_back(std::exchange(open.push, {}));
    }

    PartitionPush &push = open.push;
    if (push.spends.empty()) {
        push.queue = row["queue"].text();
        push.partition = row["partition"].text();
        push.ignoresDedup = m_ignoresDedup;
        if (group)
            push.audience.emplace().emplace_back(*group);
    }
    push.spends.push_back({m_table, row["id"].integer()});
    open.writer.add(message, hash);
    open.hashes.insert(hash);
}

void LoadPacker::holdBack(const Rows::Row &row, const Error &obstacle)
{
    Load &load = m_loads[std::string(row["lane"].text())].load;
    if (!load.obstacle) {
        load.obstacle = obstacle;
        load.obstacle->message = "Messages for the queue " + std::string(row["queue"].text())
                                 + " must wait: " + obstacle.message;
    }
}

std::vector<Load> LoadPacker::finish()
{
    std::vector<Load> loads;
    for (auto &[lane, each] : std::exchange(m_loads, {})) {
        each.load.lane = lane;
        for (auto &[group, open] : each.pushes) {
            seal(open);
            each.load.pushes.push_back(std::move(open.push));
        }
        loads.push_back(std::move(each.load));
    }
    return loads;
}

void LoadPacker::seal(OpenPush &open)
{
    for (SegmentPtr &segment : open.writer.finish())
        open.push.segments.push_back(std::move(segment));
    open.hashes.clear();
}

} // namespace laneway
