#include "http/eventdispatcher.h"

#include <QAbstractEventDispatcher>
#include <QCoreApplication>
#include <QSocketNotifier>
#include <QThread>

#ifdef Q_OS_LINUX

#include <array>
#include <atomic>
#include <chrono>
#include <set>
#include <span>
#include <unordered_map>

#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

namespace laneway {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::milliseconds;

/// A thread's timers, each added, removed and fired in logarithmic time. All are precise.
class TimerTable
{
public:
    void add(int id, milliseconds interval, Qt::TimerType type, QObject *object)
    {
        const Clock::time_point due = Clock::now() + interval;
        m_timers[id] = {object, interval, type, due};
        m_byDue.emplace(due, id);
        m_byObject[object].insert(id);
    }

    bool remove(int id)
    {
        const auto timer = m_timers.extract(id);
        if (!timer)
            return false;
        m_byDue.erase({timer.mapped().due, id});
        const auto owner = m_byObject.find(timer.mapped().object);
        owner->second.erase(id);
        if (owner->second.empty())
            m_byObject.erase(owner);
        return true;
    }

    [[nodiscard]] QList<QAbstractEventDispatcher::TimerInfo> of(QObject *object) const
    {
        QList<QAbstractEventDispatcher::TimerInfo> timers;
        if (const auto owner = m_byObject.find(object); owner != m_byObject.end()) {
            for (const int id : owner->second)
                timers.emplaceBack(id, int(m_timers.at(id).interval.count()), m_timers.at(id).type);
        }
        return timers;
    }

    /// -1 for an unknown timer.
    [[nodiscard]] int millisecondsUntil(int id) const
    {
        const auto timer = m_timers.find(id);
        if (timer == m_timers.end())
            return -1;
        const auto left = std::chrono::ceil<milliseconds>(timer->second.due - Clock::now());
        return int(std::clamp<milliseconds::rep>(left.count(), 0, std::numeric_limits<int>::max()));
    }

    /// -1 if there is none.
    [[nodiscard]] int millisecondsUntilNext() const
    {
        return m_byDue.empty() ? -1 : millisecondsUntil(m_byDue.begin()->second);
    }

    /// Fires each timer that is due once, and says whether there was any.
    bool fireDue()
    {
        if (m_byDue.empty())
            return false;
        const Clock::time_point now = Clock::now();
        bool hasFired = false;
        while (!m_byDue.empty() && m_byDue.begin()->first < now) {
            const int id = m_byDue.extract(m_byDue.begin()).value().second;
            Timer &timer = m_timers.at(id);
            // Beats that were missed are dropped.
            timer.due += timer.interval;
            if (timer.due < now)
                timer.due = now + timer.interval;
            m_byDue.emplace(timer.due, id);
            // A nested event loop must not enter a timer's handler again.
            if (std::exchange(timer.isFiring, true))
                continue;
            QTimerEvent event(id);
            QCoreApplication::sendEvent(timer.object, &event);
            if (const auto survivor = m_timers.find(id); survivor != m_timers.end())
                survivor->second.isFiring = false;
            hasFired = true;
        }
        return hasFired;
    }

private:
    struct Timer {
        QObject *object = nullptr;
        milliseconds interval{};
        Qt::TimerType type = Qt::PreciseTimer;
        Clock::time_point due;
        bool isFiring = false;
    };

    std::unordered_map<int, Timer> m_timers;
    std::set<std::pair<Clock::time_point, int>> m_byDue;
    std::unordered_map<QObject *, std::set<int>> m_byObject;
};

/// For sockets and pipes only: epoll does not take regular files. It is level-triggered, as
/// QSocketNotifier is.
class EpollDispatcher : public QAbstractEventDispatcher
{
public:
    EpollDispatcher() { setObjectName(QStringLiteral("epoll")); }

    ~EpollDispatcher() override
    {
        ::close(m_bell);
        ::close(m_epoll);
    }

    /// False if the system has no descriptors left.
    bool open() { return control(EPOLL_CTL_ADD, m_bell, EPOLLIN); }

    bool processEvents(QEventLoop::ProcessEventsFlags flags) override
    {
        m_isInterrupted = false;
        const bool wasWoken = m_activity.exchange(Activity::Running) == Activity::Woken;
        Q_EMIT awake();
        QCoreApplication::sendPostedEvents();

        const bool mayWait = flags.testFlag(QEventLoop::WaitForMoreEvents) && !wasWoken;
        if (mayWait && !m_isInterrupted)
            Q_EMIT aboutToBlock();
        if (m_isInterrupted)
            return false;
        bool hasWorked = wasWoken;
        if (!flags.testFlag(QEventLoop::ExcludeSocketNotifiers))
            hasWorked |= serveSockets(mayWait);
        return m_timers.fireDue() || hasWorked;
    }

    void registerSocketNotifier(QSocketNotifier *notifier) override
    {
        const auto socket = int(notifier->socket());
        m_watches[socket].notifiers.at(notifier->type()) = notifier;
        m_changed.push_back(socket);
    }

    void unregisterSocketNotifier(QSocketNotifier *notifier) override
    {
        const auto socket = int(notifier->socket());
        const auto watch = m_watches.find(socket);
        if (watch == m_watches.end() || watch->second.notifiers.at(notifier->type()) != notifier)
            return;
        watch->second.notifiers.at(notifier->type()) = nullptr;
        if (watch->second.wanted() != 0)
            return m_changed.push_back(socket);
        // This cannot wait: the socket may be closed next, and its number used again.
        if (watch->second.armed != 0)
            control(EPOLL_CTL_DEL, socket, 0);
        m_watches.erase(watch);
    }

    void registerTimer(int id, qint64 interval, Qt::TimerType type, QObject *object) override
    {
        m_timers.add(id, milliseconds(interval), type, object);
    }

    bool unregisterTimer(int id) override { return m_timers.remove(id); }

    bool unregisterTimers(QObject *object) override
    {
        const QList<TimerInfo> timers = m_timers.of(object);
        for (const TimerInfo &timer : timers)
            m_timers.remove(timer.timerId);
        return !timers.isEmpty();
    }

    QList<TimerInfo> registeredTimers(QObject *object) const override
    {
        return m_timers.of(object);
    }

    int remainingTime(int id) override { return m_timers.millisecondsUntil(id); }

    /// Qt calls it, on any thread, for every event that is posted.
    void wakeUp() override
    {
        if (m_activity.exchange(Activity::Woken) == Activity::Sleeping)
            ::eventfd_write(m_bell, 1);
    }

    void interrupt() override
    {
        m_isInterrupted = true;
        wakeUp();
    }

private:
    enum class Activity { Running, Sleeping, Woken };

    /// By QSocketNotifier::Type.
    static constexpr std::array<std::uint32_t, 3> eventOfType{EPOLLIN, EPOLLOUT, EPOLLPRI};

    struct Watch {
        std::array<QSocketNotifier *, 3> notifiers{};
        /// The events that the kernel has been asked for.
        std::uint32_t armed = 0;

        [[nodiscard]] std::uint32_t wanted() const
        {
            std::uint32_t events = 0;
            for (std::size_t type = 0; type < notifiers.size(); ++type)
                events |= notifiers[type] != nullptr ? eventOfType[type] : 0;
            return events;
        }
    };

    bool control(int operation, int socket, std::uint32_t events) const
    {
        epoll_event event{.events = events, .data = {.fd = socket}};
        return ::epoll_ctl(m_epoll, operation, socket, &event) == 0;
    }

    /// Done once a turn, because a socket turns its write notifier on and off for every reply.
    void armChanged()
    {
        for (const int socket : m_changed) {
            const auto found = m_watches.find(socket);
            if (found == m_watches.end() || found->second.armed == found->second.wanted())
                continue;
            Watch &watch = found->second;
            if (control(watch.armed == 0 ? EPOLL_CTL_ADD : EPOLL_CTL_MOD, socket, watch.wanted()))
                watch.armed = watch.wanted();
            else
                qErrnoWarning("Cannot watch socket %d", socket);
        }
        m_changed.clear();
    }

    bool serveSockets(bool mayWait)
    {
        armChanged();
        Activity running = Activity::Running;
        const bool sleeps =
            mayWait && m_activity.compare_exchange_strong(running, Activity::Sleeping);
        std::array<epoll_event, 256> events;
        const int count = ::epoll_wait(m_epoll, events.data(), int(events.size()),
                                       sleeps ? m_timers.millisecondsUntilNext() : 0);
        if (sleeps)
            m_activity = Activity::Running;
        for (const epoll_event &event : std::span(events.data(), std::size_t(std::max(count, 0)))) {
            if (eventfd_t rings = 0; event.data.fd == m_bell)
                ::eventfd_read(m_bell, &rings);
            else
                activate(event.data.fd, event.events);
        }
        return count > 0;
    }

    void activate(int socket, std::uint32_t events)
    {
        for (std::size_t type = 0; type < eventOfType.size(); ++type) {
            if ((events & (eventOfType[type] | EPOLLHUP | EPOLLERR)) == 0)
                continue;
            // Any handler may have removed the watch. One that is not armed yet is newer than
            // these events.
            const auto watch = m_watches.find(socket);
            if (watch == m_watches.end() || (watch->second.armed & eventOfType[type]) == 0)
                continue;
            if (QSocketNotifier *notifier = watch->second.notifiers[type]) {
                QEvent event(QEvent::SockAct);
                QCoreApplication::sendEvent(notifier, &event);
            }
        }
    }

    int m_epoll = ::epoll_create1(EPOLL_CLOEXEC);
    int m_bell = ::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    std::atomic<Activity> m_activity = Activity::Running;
    std::atomic<bool> m_isInterrupted = false;
    std::unordered_map<int, Watch> m_watches;
    std::vector<int> m_changed;
    TimerTable m_timers;
};

} // namespace

void useScalableDispatcher(QThread &thread)
{
    if (auto dispatcher = std::make_unique<EpollDispatcher>(); dispatcher->open())
        thread.setEventDispatcher(dispatcher.release());
}

} // namespace laneway

#else

void laneway::useScalableDispatcher(QThread &) {}

#endif
