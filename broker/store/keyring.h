#pragma once

// Encrypted bodies. docs/architecture.md gives the format.

#include "model/result.h"

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace laneway {

/// The keys that payloads rest under: at most one that encrypts, and old ones that only decrypt.
/// A key's id is a fingerprint of it, so a wrong key is simply not the one that is needed.
class KeyRing
{
public:
    /// Each key is 64 hex digits. `old` lists any number, between commas or white space, and
    /// `current` at most one. The error follows the words "must be", and quotes no key.
    static Result<KeyRing> parse(std::string_view current, std::string_view old = {});
    /// A new random key, as parse() reads it.
    static Result<std::string> generateKey();

    /// Makes it the ring of the whole process, which runs one broker at a time.
    static void install(KeyRing ring);
    /// Never null. Any thread may use it.
    [[nodiscard]] static std::shared_ptr<const KeyRing> installed();

    [[nodiscard]] bool canEncrypt() const { return m_canEncrypt; }
    /// Eight hex digits each. That of the key that encrypts comes first.
    [[nodiscard]] const std::vector<std::string> &ids() const { return m_ids; }

    /// Makes an encrypted body of any bytes.
    [[nodiscard]] Result<std::string> encrypt(std::string_view plain) const;
    /// Fails if the key is missing, or if any bit of the body has changed.
    [[nodiscard]] Result<std::string> decrypt(std::string_view body) const;

private:
    using Key = std::array<unsigned char, 32>;

    Result<> add(std::string_view list);

    /// Parallel to m_ids.
    std::vector<Key> m_keys;
    std::vector<std::string> m_ids;
    bool m_canEncrypt = false;
};

/// Whether a body begins as an encrypted one does. No JSON text does.
[[nodiscard]] bool isEncrypted(std::string_view body);

/// The id of the key that a body needs; nothing if it is not encrypted.
[[nodiscard]] std::optional<std::string> keyIdOf(std::string_view body);

/// Whether a broker with another key could do what failed.
[[nodiscard]] bool isMissingKey(const Error &error);

/// The refusal of a write to a flagged queue by a broker that has no key to encrypt with. The name
/// may be empty.
[[nodiscard]] Error noKeyFor(std::string_view queue);

/// What such a broker tells whoever flags a queue.
inline constexpr std::string_view noKeyWarning =
    "encryptionEnabled is on, but this broker has no key: pushes to the queue are refused until "
    "LANEWAY_ENCRYPTION_KEY is set";

/// For bytes that wait briefly for a queue whose flag is not known: encrypts them if there is a
/// key.
[[nodiscard]] Result<std::string> encryptedIfPossible(std::string_view plain);

} // namespace laneway
