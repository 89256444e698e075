#include "engine/mint.h"

namespace laneway {

namespace {

UuidSource &source()
{
    thread_local UuidSource own = [] {
        std::random_device device;
        std::seed_seq seed{device(), device(), device(), device(), device(), device()};
        return UuidSource(seed);
    }();
    return own;
}

} // namespace

Uuid mintId()
{
    return source().next(std::chrono::floor<Timestamp::duration>(std::chrono::system_clock::now()));
}

Uuid mintNextId()
{
    return source().next(Timestamp());
}

} // namespace laneway
