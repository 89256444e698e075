#pragma once

#include "laneway/message.h"

namespace laneway::client {

struct Entry {
    std::string key{};
    Json value{};
    /// New with every write, and never reused.
    std::int64_t version = 0;
    std::optional<Time> expiresAt{};
};

/// The lifetime of an entry that never expires.
inline constexpr std::chrono::seconds noExpiry = std::chrono::seconds::max();

/// A change to one key, for Client::write() or Transaction::write().
class LANEWAY_PUBLIC Write
{
public:
    static Write put(std::string_view space, std::string_view key, const Json &value,
                     std::chrono::seconds lifetime);
    static Write remove(std::string_view space, std::string_view key);
    /// Adds exactly, as decimals. An absent key starts from 0, and only it is given `lifetime`.
    static Write increment(std::string_view space, std::string_view key, const Json &delta,
                           std::chrono::seconds lifetime);

    /// For put() and remove(): only if the entry has this version.
    [[nodiscard]] Write ifVersion(std::int64_t version) const;
    [[nodiscard]] Write ifAbsent() const { return ifVersion(0); }
    /// For increment(): only if the sum is within these bounds. Null is no bound.
    [[nodiscard]] Write within(const Json &least, const Json &most) const;

private:
    friend struct detail::Access;
    explicit Write(Json operation) : m_operation(std::move(operation)) {}

    Json m_operation;
};

struct Written {
    bool applied = false;
    /// If it was not applied: `exists`, `absent`, `version`, `limit` or `type`.
    std::string reason{};
    /// What was written or removed; after a refusal, what is there.
    Json value{};
    std::int64_t version = 0;

    explicit operator bool() const { return applied; }
};

} // namespace laneway::client
