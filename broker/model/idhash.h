#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace laneway {

/// The 128-bit hash that stands for a transaction id. It is stored as these 16 bytes, which are
/// the same on every machine.
struct IdHash {
    std::uint64_t first = 0;
    std::uint64_t second = 0;

    static IdHash of(std::string_view transactionId);

    [[nodiscard]] std::string_view view() const
    {
        return {reinterpret_cast<const char *>(this), sizeof *this};
    }

    bool operator==(const IdHash &) const = default;

    struct Hasher {
        std::size_t operator()(const IdHash &hash) const noexcept { return hash.first; }
    };
};

[[nodiscard]] inline std::string_view bytesOf(std::span<const IdHash> hashes)
{
    return {reinterpret_cast<const char *>(hashes.data()), hashes.size_bytes()};
}

/// Mixes `text` into a 64-bit key, the same on every machine. Two keys may collide.
[[nodiscard]] std::uint64_t mixKey(std::uint64_t key, std::string_view text);

} // namespace laneway
