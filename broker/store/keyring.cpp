#include "store/keyring.h"

#include <QByteArray>
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>

#include <algorithm>
#include <climits>
#include <mutex>

namespace laneway {
namespace {

/// QThread::wait() can return before a thread has freed its OpenSSL state, which would then race
/// OpenSSL's own clean-up at exit. This turns that off, and must come before any other use.
[[maybe_unused]] const int skipsCleanUp = OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, nullptr);

/// The segment format's version and codec.
constexpr std::string_view mark = "\x01\x02";
constexpr std::size_t idBytes = 4;
constexpr std::size_t saltBytes = 24;
constexpr std::size_t headerBytes = mark.size() + idBytes + saltBytes;
constexpr std::size_t tagBytes = 16;
constexpr std::string_view missingKeyDetails = R"({"code":"missing_encryption_key"})";

using Digest = std::array<unsigned char, 32>;

const unsigned char *unsignedBytes(std::string_view bytes)
{
    return reinterpret_cast<const unsigned char *>(bytes.data());
}

unsigned char *unsignedBytes(char *bytes)
{
    return reinterpret_cast<unsigned char *>(bytes);
}

std::string hexOf(const void *bytes, std::size_t size)
{
    return QByteArray(static_cast<const char *>(bytes), qsizetype(size)).toHex().toStdString();
}

std::optional<Digest> derive(const Digest &key, std::string_view input)
{
    Digest derived{};
    if (HMAC(EVP_sha256(), key.data(), int(key.size()), unsignedBytes(input), input.size(),
             derived.data(), nullptr)
        == nullptr)
        return std::nullopt;
    return derived;
}

enum Direction { Decrypt = 0, Encrypt = 1 };

/// AES-256-GCM under a key of the body's own, derived from its header. The header has a random
/// salt, so no such key is used twice: the nonce can be zero, and the ring's key never wears out.
/// `tag` is written when encrypting and checked when decrypting.
bool runCipher(Direction direction, const Digest &key, std::string_view header,
               std::string_view input, char *output, char *tag)
{
    thread_local const std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> owned(
        EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free);
    constexpr std::array<unsigned char, 12> nonce{};
    EVP_CIPHER_CTX *context = owned.get();
    const std::optional<Digest> ownKey = derive(key, header);
    if (context == nullptr || !ownKey || input.size() > INT_MAX)
        return false;
    // Naming the cipher again would look it up again.
    const EVP_CIPHER *cipher =
        EVP_CIPHER_CTX_get0_cipher(context) == nullptr ? EVP_aes_256_gcm() : nullptr;
    int size = 0;
    return EVP_CipherInit_ex(context, cipher, nullptr, ownKey->data(), nonce.data(), direction) == 1
           && EVP_CipherUpdate(context, nullptr, &size, unsignedBytes(header), int(header.size()))
                  == 1
           && EVP_CipherUpdate(context, unsignedBytes(output), &size, unsignedBytes(input),
                               int(input.size()))
                  == 1
           && (direction == Encrypt
               || EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_SET_TAG, tagBytes, tag) == 1)
           && EVP_CipherFinal_ex(context, unsignedBytes(output) + size, &size) == 1
           && (direction == Decrypt
               || EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_GET_TAG, tagBytes, tag) == 1);
}

struct Installed {
    std::mutex mutex;
    std::shared_ptr<const KeyRing> ring = std::make_shared<const KeyRing>();
};

Installed &processRing()
{
    static Installed installed;
    return installed;
}

} // namespace

Result<KeyRing> KeyRing::parse(std::string_view current, std::string_view old)
{
    KeyRing ring;
    if (!current.empty() && (!ring.add(current) || ring.m_keys.size() != 1))
        return Error::invalid("a key of 64 hex digits");
    ring.m_canEncrypt = !ring.m_keys.empty();
    if (const Result<> added = ring.add(old); !added)
        return added.error();
    return ring;
}

Result<> KeyRing::add(std::string_view list)
{
    constexpr std::string_view gaps = ", \t\r\n";
    for (std::size_t at = list.find_first_not_of(gaps); at != std::string_view::npos;) {
        const std::size_t end = list.find_first_of(gaps, at);
        const std::string_view digits = list.substr(at, end - at);
        at = list.find_first_not_of(gaps, end);

        Key key{};
        if (digits.size() != 2 * key.size()
            || digits.find_first_not_of("0123456789abcdefABCDEF") != std::string_view::npos)
            return Error::invalid("keys of 64 hex digits, between commas or white space");
        std::ranges::copy(QByteArray::fromHex(QByteArray(digits.data(), qsizetype(digits.size()))),
                          key.begin());
        if (std::ranges::find(m_keys, key) != m_keys.end())
            continue;
        // No header begins like this, so the id gives away no body's key.
        const std::optional<Digest> print = derive(key, "laneway key id");
        if (!print)
            return Error::internal("usable, but OpenSSL has no HMAC-SHA-256");
        std::string id = hexOf(print->data(), idBytes);
        if (std::ranges::find(m_ids, id) != m_ids.end())
            return Error::invalid("keys with different ids, but two have the id " + id);
        m_keys.push_back(key);
        m_ids.push_back(std::move(id));
    }
    return Done{};
}

Result<std::string> KeyRing::generateKey()
{
    Key key{};
    if (RAND_priv_bytes(key.data(), int(key.size())) != 1)
        return Error::internal("OpenSSL has no random bytes to make a key of");
    return hexOf(key.data(), key.size());
}

void KeyRing::install(KeyRing ring)
{
    const std::scoped_lock lock(processRing().mutex);
    processRing().ring = std::make_shared<const KeyRing>(std::move(ring));
}

std::shared_ptr<const KeyRing> KeyRing::installed()
{
    const std::scoped_lock lock(processRing().mutex);
    return processRing().ring;
}

Result<std::string> KeyRing::encrypt(std::string_view plain) const
{
    if (!m_canEncrypt) {
        return Error{Error::Kind::Internal, "this broker has no encryption key",
                     std::string(missingKeyDetails)};
    }
    std::string body(mark);
    body += QByteArray::fromHex(m_ids.front().c_str()).toStdString();
    body.resize(headerBytes + plain.size() + tagBytes);
    if (RAND_bytes(unsignedBytes(&body[headerBytes - saltBytes]), saltBytes) != 1
        || !runCipher(Encrypt, m_keys.front(), std::string_view(body).substr(0, headerBytes), plain,
                      &body[headerBytes], &body[headerBytes + plain.size()]))
        return Error::internal("OpenSSL cannot encrypt with AES-256-GCM");
    return body;
}

Result<std::string> KeyRing::decrypt(std::string_view body) const
{
    if (!isEncrypted(body) || body.size() < headerBytes + tagBytes)
        return Error::internal("stored encrypted data is damaged");
    const std::string id = *keyIdOf(body);
    const auto found = std::ranges::find(m_ids, id);
    if (found == m_ids.end()) {
        std::string held;
        for (const std::string &each : m_ids)
            held += (held.empty() ? "" : ", ") + each;
        return Error{Error::Kind::Internal,
                     "stored data is encrypted with the key " + id + ", but this broker has "
                         + (held.empty() ? "no key" : "only " + held),
                     std::string(missingKeyDetails)};
    }

    std::string plain(body.size() - headerBytes - tagBytes, '\0');
    std::string tag(body.substr(body.size() - tagBytes));
    if (!runCipher(Decrypt, m_keys[std::size_t(found - m_ids.begin())], body.substr(0, headerBytes),
                   body.substr(headerBytes, plain.size()), plain.data(), tag.data())) {
        return Error::internal("stored data that is encrypted with the key " + id
                               + " has been damaged or altered");
    }
    return plain;
}

bool isEncrypted(std::string_view body)
{
    return body.starts_with(mark);
}

std::optional<std::string> keyIdOf(std::string_view body)
{
    if (!isEncrypted(body) || body.size() < headerBytes)
        return std::nullopt;
    return hexOf(&body[mark.size()], idBytes);
}

bool isMissingKey(const Error &error)
{
    return error.details == missingKeyDetails;
}

Error noKeyFor(std::string_view queue)
{
    return {Error::Kind::Internal,
            (queue.empty() ? "the queue" : "the queue " + std::string(queue))
                + " is flagged for encryption, but this broker has no key: set "
                  "LANEWAY_ENCRYPTION_KEY",
            std::string(missingKeyDetails)};
}

Result<std::string> encryptedIfPossible(std::string_view plain)
{
    const std::shared_ptr<const KeyRing> ring = KeyRing::installed();
    return ring->canEncrypt() ? ring->encrypt(plain) : std::string(plain);
}

} // namespace laneway
