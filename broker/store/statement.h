#pragma once

#include "model/timestamp.h"
#include "model/uuid.h"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace laneway {

/// Sent as `bytea`; a plain string is sent as `text`.
struct Bytes {
    std::string_view data;
};

class Records;

/// Values in PostgreSQL's binary format. Each is written as its length and then its bytes, which
/// is also how arrays and records hold them.
namespace pg {

using TypeId = std::uint32_t;

/// Microseconds from the Unix epoch to PostgreSQL's.
inline constexpr std::int64_t epochMicros = 946'684'800'000'000;

template <TypeId Scalar, TypeId Array>
struct TypeIds {
    static constexpr TypeId id = Scalar;
    static constexpr TypeId arrayId = Array;
};

// clang-format off
template <typename T> struct Type;
template <> struct Type<bool> : TypeIds<16, 1000> {};
template <> struct Type<Bytes> : TypeIds<17, 1001> {};
template <> struct Type<std::int64_t> : TypeIds<20, 1016> {};
template <> struct Type<int> : TypeIds<23, 1007> {};
template <> struct Type<std::string_view> : TypeIds<25, 1009> {};
template <> struct Type<std::string> : Type<std::string_view> {};
template <> struct Type<Timestamp> : TypeIds<1184, 1185> {};
template <> struct Type<Uuid> : TypeIds<2950, 2951> {};
template <typename T> struct Type<std::optional<T>> : Type<T> {};
template <typename T> struct Type<std::vector<T>> : TypeIds<Type<T>::arrayId, 0> {};
// clang-format on

void putInt32(std::string &out, std::uint32_t number);

/// Reserves room for a length, which endValue() fills in.
[[nodiscard]] std::size_t beginValue(std::string &out);
void endValue(std::string &out, std::size_t begun);
void putArrayHeader(std::string &out, TypeId element, std::size_t count);

void put(std::string &out, bool flag);
void put(std::string &out, int number);
void put(std::string &out, std::int64_t number);
void put(std::string &out, std::string_view text);
void put(std::string &out, Bytes bytes);
void put(std::string &out, Timestamp time);
void put(std::string &out, const Uuid &uuid);
void put(std::string &out, const Records &records);
template <typename T>
void put(std::string &out, const std::vector<T> &elements);

template <typename T>
void put(std::string &out, const std::optional<T> &value)
{
    if (value)
        put(out, *value);
    else
        putInt32(out, std::uint32_t(-1));
}

template <typename T>
void put(std::string &out, const std::vector<T> &elements)
{
    const std::size_t begun = beginValue(out);
    putArrayHeader(out, Type<T>::id, elements.size());
    for (const T &element : elements)
        put(out, element);
    endValue(out, begun);
}

} // namespace pg

/// An array of a composite type. The SQL must cast it, or pass it where only one type fits.
class Records
{
public:
    /// The fields must match the type's in order and in type.
    template <typename... Fields>
    void add(const Fields &...fields)
    {
        const std::size_t begun = pg::beginValue(m_elements);
        pg::putInt32(m_elements, sizeof...(Fields));
        ((pg::putInt32(m_elements, pg::Type<Fields>::id), pg::put(m_elements, fields)), ...);
        pg::endValue(m_elements, begun);
        ++m_count;
    }

    [[nodiscard]] int size() const { return m_count; }
    [[nodiscard]] std::size_t bytes() const { return m_elements.size(); }
    void writeTo(std::string &out) const;

private:
    std::string m_elements;
    int m_count = 0;
};

namespace pg {

/// The server checks a type id only if both it and the one it expects are built in.
inline constexpr TypeId anyUserType = 16384;

template <>
struct Type<Records> : TypeIds<anyUserType, 0> {
};

} // namespace pg

/// SQL with its own copy of its parameters. The text is prepared once on each connection, so it
/// must be a constant: users' values go in parameters.
class Statement
{
public:
    struct Parameter {
        pg::TypeId type = 0;
        std::size_t offset = 0;
    };

    template <typename... Values>
    explicit Statement(const char *sql, const Values &...values) : m_sql(sql)
    {
        (bind(values), ...);
    }

    [[nodiscard]] const char *sql() const { return m_sql; }
    [[nodiscard]] const std::vector<Parameter> &parameters() const { return m_parameters; }
    /// Nothing for null.
    [[nodiscard]] std::optional<std::string_view> bytes(const Parameter &parameter) const;

private:
    template <typename T>
    void bind(const T &value)
    {
        m_parameters.push_back({pg::Type<T>::id, m_values.size()});
        pg::put(m_values, value);
    }
    void bind(const Records &records);

    const char *m_sql;
    std::vector<Parameter> m_parameters;
    std::string m_values;
};

} // namespace laneway
