#include "engine/mint.h"

namespace laneway {

Uuid mintId()
{
    thread_local UuidSource source = [] {
        std::random_device device;
        std::seed_seq seed{device(), device(), device(), device(), device(), device()};
        return UuidSource(seed);
    }();
    return source.next(std::chrono::floor<Timestamp::duration>(std::chrono::system_clock::now()));
}

} // namespace laneway
