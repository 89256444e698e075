#include "store/rows.h"

#include "store/statement.h"

#include <QtEndian>

#include <libpq-fe.h>

#include <cstring>

namespace laneway {

std::int64_t Field::integer() const
{
    switch (m_bytes.size()) {
    case sizeof(qint64):
        return qFromBigEndian<qint64>(m_bytes.data());
    case sizeof(qint32):
        return qFromBigEndian<qint32>(m_bytes.data());
    case sizeof(qint16):
        return qFromBigEndian<qint16>(m_bytes.data());
    default:
        return m_bytes.empty() ? 0 : m_bytes.front();
    }
}

Timestamp Field::time() const
{
    return Timestamp(std::chrono::microseconds(integer() + pg::epochMicros));
}

std::vector<IdHash> Field::hashes() const
{
    std::vector<IdHash> hashes(m_bytes.size() / sizeof(IdHash));
    if (!hashes.empty())
        std::memcpy(hashes.data(), m_bytes.data(), hashes.size() * sizeof(IdHash));
    return hashes;
}

std::vector<Field> Field::elements() const
{
    std::vector<Field> elements;
    if (isNull())
        return elements;
    // The header: dimensions, flags and element type, then a length and a bound per dimension.
    const auto dimensions = std::size_t(qFromBigEndian<qint32>(m_bytes.data()));
    std::string_view rest = m_bytes.substr((3 + 2 * dimensions) * sizeof(qint32));
    elements.reserve(rest.size() / (sizeof(qint32) + sizeof(qint64)));
    while (!rest.empty()) {
        const auto length = qFromBigEndian<qint32>(rest.data());
        rest.remove_prefix(sizeof length);
        elements.push_back(length < 0 ? Field() : Field(rest.substr(0, std::size_t(length))));
        rest.remove_prefix(elements.back().text().size());
    }
    return elements;
}

Field Rows::Row::operator[](int column) const
{
    if (PQgetisnull(m_result, m_index, column) != 0)
        return {};
    return Field({PQgetvalue(m_result, m_index, column),
                  std::size_t(PQgetlength(m_result, m_index, column))});
}

Field Rows::Row::operator[](const char *name) const
{
    for (int column = 0, count = PQnfields(m_result); column < count; ++column) {
        if (std::strcmp(PQfname(m_result, column), name) == 0)
            return (*this)[column];
    }
    qFatal("The result has no column %s", name);
}

Rows::Rows(pg_result *result) : m_result(result, PQclear) {}

std::size_t Rows::memoryBytes() const
{
    return PQresultMemorySize(m_result.get());
}

int Rows::size() const
{
    return PQntuples(m_result.get());
}

} // namespace laneway
