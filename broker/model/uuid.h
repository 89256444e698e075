#pragma once

#include "model/timestamp.h"

#include <array>
#include <cstdint>
#include <optional>
#include <random>
#include <string>
#include <string_view>

namespace laneway {

struct Uuid {
    /// The hyphenated lower-case form, without an allocation.
    struct Text {
        std::array<char, 36> characters;
        operator std::string_view() const { return {characters.data(), characters.size()}; }
    };

    static constexpr std::size_t size = 16;
    std::array<char, size> bytes{};

    /// The hyphenated form, in either case.
    static std::optional<Uuid> parse(std::string_view text);
    /// `raw` holds at least 16 bytes.
    static Uuid fromBytes(std::string_view raw);
    static Uuid fromHalves(std::uint64_t high, std::uint64_t low);

    [[nodiscard]] std::string_view view() const { return {bytes.data(), size}; }
    [[nodiscard]] std::uint64_t high() const;
    [[nodiscard]] std::uint64_t low() const;
    [[nodiscard]] Text text() const;
    [[nodiscard]] std::string toString() const { return std::string(text()); }

    auto operator<=>(const Uuid &) const = default;
};

/// The tenant that owns everything in a cell without tenancy.
inline constexpr Uuid defaultTenant{{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1}};

/// Mints version 7 UUIDs. Each is greater than the last, because stream clients sort the messages
/// of one push by id.
class UuidSource
{
public:
    explicit UuidSource(std::seed_seq &seed) : m_random(seed) {}

    Uuid next(Timestamp now);

private:
    std::mt19937_64 m_random;
    std::uint64_t m_millis = 0;
    std::uint64_t m_high = 0;
    std::uint64_t m_low = 0;
};

/// Maps a partition's key to the UUID that clients see, and back. The cell's salt keeps the UUIDs
/// of different cells apart. laneway.partition_uuid() is the same mapping in SQL.
class PartitionIds
{
public:
    PartitionIds() = default;
    explicit PartitionIds(const Uuid &salt) : m_high(salt.high()) {}

    [[nodiscard]] Uuid toUuid(std::int64_t key) const;
    /// Nothing for a UUID that this cell never gave out.
    [[nodiscard]] std::optional<std::int64_t> toKey(const Uuid &uuid) const;

private:
    std::uint64_t m_high = 0;
};

} // namespace laneway
