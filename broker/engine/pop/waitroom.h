#pragma once

#include "engine/support/alarms.h"
#include "store/async.h"

#include <list>
#include <memory>
#include <unordered_map>
#include <vector>

namespace laneway {

/// Something that a pop can wait for.
struct Topic {
    enum class Kind : char { Group, Settled, Turn, Lane, Cursor, Queue, Catalog };

    Kind kind = Kind::Catalog;
    std::uint64_t key = 0;

    /// A group's ready set has work, has been loaded or has been dropped.
    static Topic group(std::int64_t groupId) { return {Kind::Group, std::uint64_t(groupId)}; }
    /// A claim on one of a group's partitions has come back.
    static Topic settled(std::int64_t groupId) { return {Kind::Settled, std::uint64_t(groupId)}; }
    /// The pop ahead in the line for one partition and group has been answered.
    static Topic turn(std::uint64_t key) { return {Kind::Turn, key}; }
    /// A partition was pushed to.
    static Topic lane(std::uint64_t lane) { return {Kind::Lane, lane}; }
    /// A cursor was released or moved.
    static Topic cursor(std::int64_t groupId, std::int64_t partitionId)
    {
        return {Kind::Cursor, std::uint64_t(groupId) << 40 ^ std::uint64_t(partitionId)};
    }
    /// A queue or one of its groups was changed.
    static Topic queue(std::int64_t queueId) { return {Kind::Queue, std::uint64_t(queueId)}; }
    /// Any queue was created or changed.
    static Topic catalog() { return {}; }

    bool operator==(const Topic &) const = default;

    struct Hasher {
        std::size_t operator()(const Topic &topic) const noexcept
        {
            return topic.key * 8 + std::size_t(topic.kind);
        }
    };
};

/// One pop's ability to sleep and be woken. A wake-up that comes while it is awake is kept.
class Waiter : public std::enable_shared_from_this<Waiter>
{
public:
    /// Resumes it at once if it sleeps.
    void wake();
    QCoro::Task<> sleepUntil(Alarms &alarms, Instant time);

private:
    Completion<Done> *m_sleep = nullptr;
    bool m_isWoken = false;
};

/// Who waits for what, in the order they came.
class WaitRoom
{
    using Line = std::list<Waiter *>;

public:
    /// Keeps a waiter in the lines of its topics while it lives.
    class Watch
    {
    public:
        Watch(WaitRoom &room, Waiter &waiter) : m_room(room), m_waiter(waiter) {}
        ~Watch();
        Q_DISABLE_COPY_MOVE(Watch)

        void add(Topic topic);

    private:
        WaitRoom &m_room;
        Waiter &m_waiter;
        std::vector<std::pair<Topic, Line::iterator>> m_places;
    };

    [[nodiscard]] std::size_t count(Topic topic) const;
    [[nodiscard]] bool isFirst(Topic topic, const Waiter &waiter) const;
    void wakeFirst(Topic topic);
    void wakeAll(Topic topic);
    void wakeEveryone();

private:
    std::unordered_map<Topic, Line, Topic::Hasher> m_lines;
};

} // namespace laneway
