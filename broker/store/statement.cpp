#include "store/statement.h"

#include <QtEndian>

#include <array>

namespace laneway {
namespace pg {
namespace {

template <typename Number>
void putNumber(std::string &out, Number number)
{
    std::array<char, sizeof(std::uint32_t) + sizeof number> bytes{};
    qToBigEndian(std::uint32_t(sizeof number), bytes.data());
    qToBigEndian(number, bytes.data() + sizeof(std::uint32_t));
    out.append(bytes.data(), bytes.size());
}

} // namespace

void putInt32(std::string &out, std::uint32_t number)
{
    std::array<char, sizeof number> bytes{};
    qToBigEndian(number, bytes.data());
    out.append(bytes.data(), bytes.size());
}

std::size_t beginValue(std::string &out)
{
    putInt32(out, 0);
    return out.size();
}

void endValue(std::string &out, std::size_t begun)
{
    qToBigEndian(std::uint32_t(out.size() - begun), out.data() + begun - sizeof(std::uint32_t));
}

void putArrayHeader(std::string &out, TypeId element, std::size_t count)
{
    constexpr std::uint32_t dimensions = 1;
    constexpr std::uint32_t flags = 0;
    constexpr std::uint32_t lowerBound = 1;
    for (const std::uint32_t word : {dimensions, flags, element, std::uint32_t(count), lowerBound})
        putInt32(out, word);
}

void put(std::string &out, bool flag)
{
    putNumber(out, std::uint8_t(flag));
}

void put(std::string &out, int number)
{
    putNumber(out, qint32(number));
}

void put(std::string &out, std::int64_t number)
{
    putNumber(out, qint64(number));
}

void put(std::string &out, std::string_view text)
{
    putInt32(out, std::uint32_t(text.size()));
    out += text;
}

void put(std::string &out, Bytes bytes)
{
    put(out, bytes.data);
}

void put(std::string &out, Timestamp time)
{
    put(out, std::int64_t(time.time_since_epoch().count() - epochMicros));
}

void put(std::string &out, const Uuid &uuid)
{
    put(out, uuid.view());
}

void put(std::string &out, const Records &records)
{
    records.writeTo(out);
}

} // namespace pg

void Records::writeTo(std::string &out) const
{
    const std::size_t begun = pg::beginValue(out);
    pg::putArrayHeader(out, pg::anyUserType, std::size_t(m_count));
    out += m_elements;
    pg::endValue(out, begun);
}

void Statement::bind(const Records &records)
{
    // Room for the parameters that follow a large one, or the first of them would double it.
    if (constexpr std::size_t spare = 1 << 20; records.bytes() > spare)
        m_values.reserve(m_values.size() + records.bytes() + spare);
    m_parameters.push_back({.offset = m_values.size()});
    records.writeTo(m_values);
}

std::optional<std::string_view> Statement::bytes(const Parameter &parameter) const
{
    const char *at = m_values.data() + parameter.offset;
    const auto length = qFromBigEndian<qint32>(at);
    if (length < 0)
        return std::nullopt;
    return std::string_view(at + sizeof length, std::size_t(length));
}

} // namespace laneway
