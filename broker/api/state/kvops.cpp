#include "api/state/kvops.h"

#include "model/jsonwriter.h"
#include "model/text.h"

#include <algorithm>
#include <array>

namespace laneway {
namespace {

using Fault = std::optional<KvFault>;
using Kind = KvOp::Kind;

/// In the order of Kind. SQL knows the kinds by these names too.
constexpr std::array<std::string_view, 6> kindNames{"get", "getMany", "getPrefix",
                                                    "put", "delete",  "incr"};
constexpr std::size_t riderOps = 64;
constexpr std::size_t riderKeys = 256;
constexpr std::int64_t longestTtlSeconds = std::int64_t(1000) * 365 * 86'400;

KvFault bad(std::string_view reason, std::string detail)
{
    return {KvFault::Kind::Operation, reason, std::move(detail)};
}

KvFault badShape(std::string detail)
{
    return bad("kv_bad_request", std::move(detail));
}

std::optional<Kind> kindOf(std::string_view name)
{
    const auto *found = std::ranges::find(kindNames, name == "putIfAbsent" ? "put" : name);
    return found == kindNames.end() ? std::nullopt : std::optional(Kind(found - kindNames.begin()));
}

bool isNamespace(std::string_view text)
{
    constexpr std::string_view allowed = "abcdefghijklmnopqrstuvwxyz0123456789._-";
    return !text.empty() && text.size() <= 64 && text.find_first_not_of(allowed) == text.npos
           && text.find_first_of("._-") != 0;
}

/// Empty, which no key is, for what cannot be a key.
std::string_view keyText(JsonValue value)
{
    return isStorableText(value) ? value.text() : "";
}

Fault checkKey(std::string_view key, const std::string &field, const KvOptions &limits)
{
    if (key.size() > limits.keyBytes) {
        return KvFault{KvFault::Kind::LongKey, "kv_key_too_large",
                       field + " exceeds the " + std::to_string(limits.keyBytes) + "-byte limit"};
    }
    if (key.empty() || key.find('\0') != key.npos || !isUtf8(key))
        return bad("kv_bad_key", field + " must be a non-empty string of Unicode text without NUL");
    return std::nullopt;
}

Fault readFlag(JsonValue fields, const std::string &field, bool &flag)
{
    const JsonValue value = fields[field];
    if (!value.isAbsent() && !value.toBool())
        return badShape(field + " must be true or false");
    flag = value.toBool().value_or(false);
    return std::nullopt;
}

Fault readKeys(KvOp &op, JsonValue fields, const KvOptions &limits)
{
    if (!fields["keys"].isArray())
        return badShape("keys must be an array");
    for (const JsonValue key : fields["keys"]) {
        if (Fault fault = checkKey(op.keys.emplace_back(keyText(key)), "each of keys", limits))
            return fault;
    }
    return std::nullopt;
}

Fault readRange(KvOp &op, JsonValue fields, const KvOptions &limits)
{
    if (fields["prefix"].text().empty())
        return bad("kv_prefix_required", "prefix must be a non-empty string");
    op.key = keyText(fields["prefix"]);
    if (Fault fault = checkKey(op.key, "prefix", limits))
        return fault;

    if (const JsonValue after = fields["after"]; !after.isAbsent()) {
        if (!isStorableText(after))
            return badShape("after must be a string of Unicode text without NUL");
        op.after = after.text();
    }
    const JsonValue limit = fields["limit"];
    if (!limit.isAbsent() && !limit.toDouble())
        return badShape("limit must be a number");
    op.limit = int(std::clamp(limit.toDouble().value_or(100), 1.0, 1000.0));
    return readFlag(fields, "keysOnly", op.isKeysOnly);
}

Fault readExpiry(KvOp &op, JsonValue fields)
{
    const JsonValue ttl = fields["ttlSeconds"];
    if (ttl.isAbsent() != (fields["forever"].toBool() == true))
        return bad("kv_expiry_not_specified", "give exactly one of ttlSeconds and forever: true");
    op.ttlSeconds = ttl.toInteger();
    if (!ttl.isAbsent() && (op.ttlSeconds < 1 || op.ttlSeconds > longestTtlSeconds)) {
        return bad("kv_bad_ttl", "ttlSeconds must be a whole number from 1 to "
                                     + std::to_string(longestTtlSeconds));
    }
    return std::nullopt;
}

Fault readCondition(KvOp &op, JsonValue fields)
{
    if (const JsonValue expect = fields["expect"]; !expect.isMissing()) {
        op.expect = expect.toInteger();
        if (op.kind == Kind::Incr)
            return badShape("incr takes no expect; bound it with min and max");
        if (op.expect < 0)
            return bad("kv_bad_expect", "expect must be a version, or 0 for an absent key");
    }
    if (op.name == "putIfAbsent") {
        if (op.expect > 0)
            return bad("kv_bad_expect", "putIfAbsent means expect: 0, and takes no other");
        op.expect = 0;
    }
    return readFlag(fields, "required", op.isRequired);
}

Fault readValue(KvOp &op, JsonValue fields, const KvOptions &limits)
{
    if (fields["value"].isMissing())
        return badShape("value is required");
    op.value = minified(fields["value"].raw());
    if (op.value->size() > limits.valueBytes) {
        return KvFault{KvFault::Kind::LargeValue, "kv_value_too_large",
                       "value exceeds the " + std::to_string(limits.valueBytes) + "-byte limit"};
    }
    return std::nullopt;
}

Fault readIncrement(KvOp &op, JsonValue fields)
{
    const std::string wanted =
        " must be a number of at most 4096 characters, with at most 3 digits of exponent";
    if (!isDecimal(fields["delta"]))
        return badShape("delta" + wanted);
    op.value = fields["delta"].raw();
    for (const auto &[field, bound] : {std::pair("min", &op.min), std::pair("max", &op.max)}) {
        if (isDecimal(fields[field]))
            *bound = fields[field].raw();
        else if (!fields[field].isAbsent())
            return badShape(field + wanted);
    }
    return std::nullopt;
}

Fault readFields(KvOp &op, JsonValue fields, const KvOptions &limits)
{
    for (const std::string field : {"tenant", "tenantId", "_tenant"}) {
        if (!fields[field].isMissing())
            return bad("kv_tenant_not_an_input", field + " is decided by the broker");
    }
    if (!isNamespace(op.space))
        return bad("kv_bad_namespace", "ns must match ^[a-z0-9][a-z0-9._-]{0,63}$");
    if (op.kind == Kind::GetMany)
        return readKeys(op, fields, limits);
    if (op.kind == Kind::GetPrefix)
        return readRange(op, fields, limits);

    Fault fault = checkKey(op.key, "key", limits);
    if (!fault && op.writes())
        fault = readCondition(op, fields);
    if (!fault && op.kind == Kind::Put)
        fault = readValue(op, fields, limits);
    if (!fault && op.kind == Kind::Incr)
        fault = readIncrement(op, fields);
    if (!fault && op.value)
        fault = readExpiry(op, fields);
    return fault;
}

} // namespace

KvOps::KvOps(const KvOptions &limits, Use use) : m_limits(limits), m_use(use)
{
    if (use == Use::Rider) {
        m_limits.opsPerCall = std::min(limits.opsPerCall, riderOps);
        m_limits.keysPerCall = std::min(limits.keysPerCall, riderKeys);
    }
}

Fault KvOps::read(JsonValue list)
{
    if (list.size() > m_limits.opsPerCall) {
        return KvFault{KvFault::Kind::List, "kv_too_many_ops",
                       "a call may have at most " + std::to_string(m_limits.opsPerCall)
                           + " kv operations"};
    }
    for (const JsonValue fields : list) {
        const std::string place = "kv operation " + std::to_string(m_ops.size());
        if (!fields.isObject())
            return KvFault{KvFault::Kind::List, "kv_bad_request", place + " must be an object"};
        const KvOp op{.name = fields["op"].text(),
                      .space = fields["ns"].text(),
                      .key = keyText(fields["key"])};
        if (Fault fault = add(op, fields)) {
            fault->detail = place + ": " + fault->detail;
            return fault;
        }
    }
    return std::nullopt;
}

Fault KvOps::readAt(std::string_view name, std::string_view space, std::string_view key,
                    JsonValue body)
{
    for (const std::string field : {"op", "ns", "namespace", "key"}) {
        if (!body[field].isMissing())
            return bad("kv_field_in_path", field + " is given by the route, not by the body");
    }
    return add({.name = name, .space = space, .key = key}, body);
}

Fault KvOps::add(KvOp op, JsonValue fields)
{
    const std::optional<Kind> kind = kindOf(op.name);
    if (!kind) {
        return bad("kv_unknown_op", "op must be get, getMany, getPrefix, put, putIfAbsent, delete "
                                    "or incr, not `"
                                        + clipped(op.name, 40) + "`");
    }
    op.kind = *kind;
    if (op.kind == Kind::GetPrefix && m_use == Use::Rider)
        return KvFault{KvFault::Kind::List, "kv_bad_request", "a transaction takes no getPrefix"};
    if (Fault fault = readFields(op, fields, m_limits))
        return fault;

    if (op.writes() && !m_written.emplace(op.space, op.key).second)
        return bad("kv_duplicate_key_in_call", "a call may write a key only once");
    m_keyCount += op.kind == Kind::GetMany ? op.keys.size() : std::size_t(std::max(op.limit, 1));
    if (m_keyCount > m_limits.keysPerCall) {
        return KvFault{KvFault::Kind::List, "kv_too_many_keys",
                       "a call may touch at most " + std::to_string(m_limits.keysPerCall)
                           + " keys"};
    }
    m_ops.push_back(std::move(op));
    return std::nullopt;
}

StateUsage KvOps::growth() const
{
    StateUsage growth;
    for (const KvOp &op : m_ops) {
        if (op.writes() && op.value) {
            ++growth.rows;
            growth.bytes += std::ssize(op.key) + std::ssize(*op.value);
        }
    }
    return growth;
}

Records KvOps::records() const
{
    Records records;
    for (const KvOp &op : m_ops) {
        records.add(kindNames.at(std::size_t(op.kind)), op.space, op.key, op.value, op.ttlSeconds,
                    op.expect, op.isRequired, op.min, op.max, op.keys, op.after, op.limit,
                    op.isKeysOnly);
    }
    return records;
}

bool isDecimal(JsonValue value)
{
    if (value.type() != JsonValue::Type::Number)
        return false;
    const std::string_view text = value.raw();
    const std::size_t lastDigits = text.size() - text.find_last_of("eE+-") - 1;
    return text.size() <= 4096 && (text.find_first_of("eE") == text.npos || lastDigits <= 3);
}

bool isStorableText(JsonValue value)
{
    return value.isString() && !value.hasUnpairedSurrogate()
           && value.text().find('\0') == std::string_view::npos;
}

} // namespace laneway
