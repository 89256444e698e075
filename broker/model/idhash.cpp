#include "model/idhash.h"

#include <xxhash.h>

#include <bit>

namespace laneway {

IdHash IdHash::of(std::string_view transactionId)
{
    XXH128_canonical_t canonical;
    XXH128_canonicalFromHash(&canonical, XXH3_128bits(transactionId.data(), transactionId.size()));
    return std::bit_cast<IdHash>(canonical);
}

std::uint64_t mixKey(std::uint64_t key, std::string_view text)
{
    return XXH3_64bits_withSeed(text.data(), text.size(), key);
}

} // namespace laneway
