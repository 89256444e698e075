#include "model/uuid.h"

#include <algorithm>

namespace laneway {
namespace {

constexpr std::uint64_t variantBits = std::uint64_t(2) << 62;
constexpr std::uint64_t variantMask = std::uint64_t(3) << 62;

constexpr bool followsHyphen(std::size_t byte)
{
    return byte == 4 || byte == 6 || byte == 8 || byte == 10;
}

constexpr auto hexPairs = [] {
    constexpr std::string_view digits = "0123456789abcdef";
    std::array<std::array<char, 2>, 256> pairs{};
    for (std::size_t byte = 0; byte < pairs.size(); ++byte)
        pairs[byte] = {digits[byte >> 4], digits[byte & 15]};
    return pairs;
}();

constexpr int hexValue(char digit)
{
    if (digit >= '0' && digit <= '9')
        return digit - '0';
    const int letter = (digit | 0x20) - 'a';
    return letter >= 0 && letter < 6 ? letter + 10 : -1;
}

std::uint64_t bigEndian(std::string_view bytes)
{
    std::uint64_t number = 0;
    for (const char byte : bytes)
        number = number << 8 | static_cast<unsigned char>(byte);
    return number;
}

} // namespace

std::optional<Uuid> Uuid::parse(std::string_view text)
{
    if (text.size() != sizeof(Text))
        return std::nullopt;
    Uuid uuid;
    const char *at = text.data();
    for (std::size_t byte = 0; byte < size; ++byte, at += 2) {
        if (followsHyphen(byte) && *at++ != '-')
            return std::nullopt;
        const int upper = hexValue(at[0]);
        const int lower = hexValue(at[1]);
        if (upper < 0 || lower < 0)
            return std::nullopt;
        uuid.bytes[byte] = char(upper << 4 | lower);
    }
    return uuid;
}

Uuid Uuid::fromBytes(std::string_view raw)
{
    Uuid uuid;
    std::copy_n(raw.begin(), size, uuid.bytes.begin());
    return uuid;
}

Uuid Uuid::fromHalves(std::uint64_t high, std::uint64_t low)
{
    Uuid uuid;
#pragma GCC unroll 8
    for (std::size_t byte = 0; byte < 8; ++byte) {
        uuid.bytes[7 - byte] = char(high >> (8 * byte));
        uuid.bytes[15 - byte] = char(low >> (8 * byte));
    }
    return uuid;
}

std::uint64_t Uuid::high() const
{
    return bigEndian(view().substr(0, 8));
}

std::uint64_t Uuid::low() const
{
    return bigEndian(view().substr(8));
}

Uuid::Text Uuid::text() const
{
    Text text{};
    char *at = text.characters.data();
#pragma GCC unroll 16
    for (std::size_t byte = 0; byte < size; ++byte) {
        if (followsHyphen(byte))
            *at++ = '-';
        at = std::copy_n(hexPairs[static_cast<unsigned char>(bytes[byte])].begin(), 2, at);
    }
    return text;
}

Uuid UuidSource::next(Timestamp now)
{
    const auto millis = std::uint64_t(now.time_since_epoch().count() / 1000);
    if (millis > m_millis) {
        m_millis = millis;
        m_high = millis << 16 | 0x7000 | (m_random() & 0xFFF);
        // The top random bit stays clear, so that counting up cannot reach the variant bits.
        m_low = variantBits | m_random() >> 3;
    }
    return Uuid::fromHalves(m_high, ++m_low);
}

Uuid PartitionIds::toUuid(std::int64_t key) const
{
    return Uuid::fromHalves(m_high, variantBits | std::uint64_t(key));
}

std::optional<std::int64_t> PartitionIds::toKey(const Uuid &uuid) const
{
    if (uuid.high() != m_high || (uuid.low() & variantMask) != variantBits)
        return std::nullopt;
    return std::int64_t(uuid.low() & ~variantMask);
}

} // namespace laneway
