#include "cli/interrupt.h"

#include <atomic>
#include <chrono>
#include <csignal>

namespace laneway {
namespace {

using Clock = std::chrono::steady_clock;

/// `timeout` sends its signal twice in a row, which is not someone insisting.
constexpr std::chrono::milliseconds echoTime(500);

std::atomic<Clock::time_point> firstInterrupt;

void noteInterrupt(int signal)
{
    if (!wasInterrupted()) {
        firstInterrupt = Clock::now();
    } else if (Clock::now() - firstInterrupt.load() > echoTime) {
        std::signal(signal, SIG_DFL);
        std::raise(signal);
    }
}

} // namespace

void catchInterrupts()
{
    std::signal(SIGINT, noteInterrupt);
    std::signal(SIGTERM, noteInterrupt);
}

bool wasInterrupted()
{
    return firstInterrupt.load() != Clock::time_point();
}

} // namespace laneway
