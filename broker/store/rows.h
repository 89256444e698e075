#pragma once

#include "model/idhash.h"
#include "model/timestamp.h"
#include "model/uuid.h"

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

struct pg_result;

namespace laneway {

/// One value in PostgreSQL's binary format. A null reads as zero or empty.
class Field
{
public:
    Field() = default;
    explicit Field(std::string_view bytes) : m_bytes(bytes) {}

    [[nodiscard]] bool isNull() const { return m_bytes.data() == nullptr; }

    /// The bytes of a `text`, `json` or `bytea`.
    [[nodiscard]] std::string_view text() const { return m_bytes; }
    /// Any of the integer types, but not `numeric`.
    [[nodiscard]] std::int64_t integer() const;
    [[nodiscard]] bool boolean() const { return integer() != 0; }
    [[nodiscard]] Timestamp time() const;
    [[nodiscard]] Uuid uuid() const { return isNull() ? Uuid() : Uuid::fromBytes(m_bytes); }
    /// A `bytea` of id hashes.
    [[nodiscard]] std::vector<IdHash> hashes() const;
    /// An array's elements, row after row.
    [[nodiscard]] std::vector<Field> elements() const;

    /// Nothing for null, else what `read` gives: `field.optional(&Field::time)`.
    template <typename T>
    [[nodiscard]] std::optional<T> optional(T (Field::*read)() const) const
    {
        return isNull() ? std::nullopt : std::optional<T>((this->*read)());
    }

private:
    std::string_view m_bytes;
};

/// A statement's result. Its rows and fields are valid as long as it is, on any thread.
class Rows
{
public:
    class Row
    {
    public:
        Field operator[](int column) const;
        /// The column must exist.
        Field operator[](const char *name) const;

        Row operator*() const { return *this; }
        void operator++() { ++m_index; }
        bool operator==(const Row &) const = default;

    private:
        friend class Rows;
        Row(const pg_result *result, int index) : m_result(result), m_index(index) {}

        const pg_result *m_result;
        int m_index;
    };

    /// Takes ownership.
    explicit Rows(pg_result *result);

    [[nodiscard]] int size() const;
    [[nodiscard]] bool empty() const { return size() == 0; }
    [[nodiscard]] std::size_t memoryBytes() const;
    Row operator[](int index) const { return {m_result.get(), index}; }
    [[nodiscard]] Row begin() const { return (*this)[0]; }
    [[nodiscard]] Row end() const { return (*this)[size()]; }

private:
    std::shared_ptr<pg_result> m_result;
};

} // namespace laneway
