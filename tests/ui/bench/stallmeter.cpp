#include "stallmeter.h"

#include <QDeadlineTimer>
#include <QEventLoop>
#include <QTimer>

#include <algorithm>
#include <ctime>
#include <vector>

namespace laneway::bench {
namespace {

double millisecondsOn(clockid_t clock)
{
    timespec time{};
    clock_gettime(clock, &time);
    return double(time.tv_sec) * 1e3 + double(time.tv_nsec) / 1e6;
}

} // namespace

Stalls measureStalls(const std::function<bool()> &step, std::chrono::seconds patience)
{
    Stalls stalls;
    std::vector<double> busyGaps;
    double wall = millisecondsOn(CLOCK_MONOTONIC);
    double busy = millisecondsOn(CLOCK_THREAD_CPUTIME_ID);
    const QDeadlineTimer deadline(patience);

    QEventLoop loop;
    QTimer beat;
    beat.setTimerType(Qt::PreciseTimer);
    QObject::connect(&beat, &QTimer::timeout, &loop, [&] {
        const double wallBefore = std::exchange(wall, millisecondsOn(CLOCK_MONOTONIC));
        const double busyBefore = std::exchange(busy, millisecondsOn(CLOCK_THREAD_CPUTIME_ID));
        stalls.longest = std::max(stalls.longest, wall - wallBefore);
        stalls.longestBusy = std::max(stalls.longestBusy, busy - busyBefore);
        // Idle turns would bury the others.
        if (busy - busyBefore > 1)
            busyGaps.push_back(busy - busyBefore);
        stalls.isFinished = step();
        if (stalls.isFinished || deadline.hasExpired())
            loop.quit();
    });
    beat.start(1);
    loop.exec();

    std::ranges::sort(busyGaps);
    if (!busyGaps.empty())
        stalls.usualBusy = busyGaps[busyGaps.size() * 99 / 100];
    return stalls;
}

} // namespace laneway::bench
