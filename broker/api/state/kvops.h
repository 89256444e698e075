#pragma once

#include "engine/options.h"
#include "model/json.h"
#include "ops/quotaoptions.h"
#include "store/statement.h"

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace laneway {

/// Why a key/value call is refused before it reaches the database.
struct KvFault {
    enum class Kind {
        List,      ///< Of the list as a whole, or of what may be in it.
        Operation, ///< Of one operation's fields.
        LongKey,
        LargeValue,
    };

    Kind kind = Kind::Operation;
    /// The id that clients match.
    std::string_view reason;
    std::string detail;

    [[nodiscard]] bool isTooLarge() const
    {
        return kind == Kind::LongKey || kind == Kind::LargeValue;
    }
};

/// One checked operation. It points into the request.
struct KvOp {
    enum class Kind { Get, GetMany, GetPrefix, Put, Delete, Incr };

    Kind kind = Kind::Get;
    /// As it was sent: a putIfAbsent is a Put.
    std::string_view name;
    std::string_view space;
    /// Or a getPrefix's prefix.
    std::string_view key;
    /// JSON: a put's value or an incr's delta.
    std::optional<std::string> value;
    std::optional<std::int64_t> ttlSeconds;
    std::optional<std::int64_t> expect;
    bool isRequired = false;
    std::optional<std::string_view> min;
    std::optional<std::string_view> max;
    std::vector<std::string_view> keys;
    std::string_view after;
    int limit = 0;
    bool isKeysOnly = false;

    [[nodiscard]] bool writes() const
    {
        return kind == Kind::Put || kind == Kind::Delete || kind == Kind::Incr;
    }
};

/// The operations of one key/value call, alone or riding on a transaction.
class KvOps
{
public:
    /// A rider has lower limits, and cannot read by prefix.
    enum class Use { Alone, Rider };

    KvOps(const KvOptions &limits, Use use);

    /// Reads an array of operations.
    [[nodiscard]] std::optional<KvFault> read(JsonValue list);
    /// Reads the one operation of a route that has the key in its path. `body` may be missing.
    [[nodiscard]] std::optional<KvFault> readAt(std::string_view name, std::string_view space,
                                                std::string_view key, JsonValue body);

    [[nodiscard]] const std::vector<KvOp> &ops() const { return m_ops; }
    [[nodiscard]] bool writes() const { return !m_written.empty(); }
    /// The most that the call can add to what is stored.
    [[nodiscard]] StateUsage growth() const;
    /// As `laneway.kv_op[]`.
    [[nodiscard]] Records records() const;

private:
    std::optional<KvFault> add(KvOp op, JsonValue fields);

    KvOptions m_limits;
    Use m_use;
    std::vector<KvOp> m_ops;
    std::set<std::pair<std::string_view, std::string_view>> m_written;
    std::size_t m_keyCount = 0;
};

/// Whether this is a number that SQL can do exact arithmetic on. laneway.decimal_of() is its twin.
[[nodiscard]] bool isDecimal(JsonValue value);
/// Whether PostgreSQL can hold this string as text, just as it was sent.
[[nodiscard]] bool isStorableText(JsonValue value);

} // namespace laneway
