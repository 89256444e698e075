#include "auth/key.h"

#include "model/json.h"

#include <QByteArray>

#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/param_build.h>
#include <openssl/pem.h>

#include <algorithm>
#include <array>

namespace laneway {
namespace {

using enum Algorithm::Family;

constexpr std::array<Algorithm, 7> algorithms{{{"HS256", Hmac, "SHA256"},
                                               {"HS384", Hmac, "SHA384"},
                                               {"HS512", Hmac, "SHA512"},
                                               {"RS256", Rsa, "SHA256"},
                                               {"RS384", Rsa, "SHA384"},
                                               {"RS512", Rsa, "SHA512"},
                                               {"EdDSA", Ed25519, nullptr}}};

/// RFC 7518, section 3.3.
constexpr int fewestRsaBits = 2048;

constexpr QByteArray::Base64Options base64Url =
    QByteArray::Base64UrlEncoding | QByteArray::OmitTrailingEquals;

template <typename T, typename Free>
std::unique_ptr<T, Free> owned(T *object, Free release)
{
    return {object, release};
}

/// OpenSSL keeps errors for each thread, where they would confuse its next user, such as libpq.
struct ErrorsCleared {
    ~ErrorsCleared() { ERR_clear_error(); }
};

const unsigned char *bytesOf(std::string_view text)
{
    return reinterpret_cast<const unsigned char *>(text.data());
}

unsigned char *bufferOf(std::string &text)
{
    return reinterpret_cast<unsigned char *>(text.data());
}

auto readerOf(std::string_view text)
{
    return owned(BIO_new_mem_buf(text.data(), int(text.size())), BIO_free);
}

/// Without it, OpenSSL would ask at the terminal.
int noPassphrase(char * /*buffer*/, int /*size*/, int /*isWriting*/, void * /*data*/)
{
    return -1;
}

EVP_PKEY *readPublicBlock(std::string_view block)
{
    const auto reader = readerOf(block);
    if (!block.starts_with("-----BEGIN CERTIFICATE"))
        return PEM_read_bio_PUBKEY(reader.get(), nullptr, noPassphrase, nullptr);
    const auto certificate =
        owned(PEM_read_bio_X509(reader.get(), nullptr, noPassphrase, nullptr), X509_free);
    return certificate ? X509_get_pubkey(certificate.get()) : nullptr;
}

/// A member of a JSON Web Key, which some publishers pad.
std::string decodedMember(JsonValue jwk, std::string_view name)
{
    const std::string_view text = jwk[name].text();
    return fromBase64Url(text.substr(0, text.find('='))).value_or("");
}

/// RFC 7517 lets a key state its purpose by `use` or by `key_ops`.
bool isForVerifying(JsonValue jwk)
{
    bool verifies = jwk["key_ops"].isAbsent();
    for (const JsonValue operation : jwk["key_ops"])
        verifies |= operation.text() == "verify";
    return verifies && (jwk["use"].isAbsent() || jwk["use"].text() == "sig");
}

EVP_PKEY *readJwk(JsonValue jwk)
{
    if (jwk["kty"].text() == "OKP" && jwk["crv"].text() == "Ed25519") {
        const std::string x = decodedMember(jwk, "x");
        return EVP_PKEY_new_raw_public_key(EVP_PKEY_ED25519, nullptr, bytesOf(x), x.size());
    }
    const auto number = [jwk](std::string_view name) {
        const std::string bytes = decodedMember(jwk, name);
        return owned(BN_bin2bn(bytesOf(bytes), int(bytes.size()), nullptr), BN_free);
    };
    const auto modulus = number("n");
    const auto exponent = number("e");
    const auto builder = owned(OSSL_PARAM_BLD_new(), OSSL_PARAM_BLD_free);
    if (jwk["kty"].text() != "RSA" || !modulus || !exponent || !builder
        || BN_num_bits(exponent.get()) < 2
        || OSSL_PARAM_BLD_push_BN(builder.get(), OSSL_PKEY_PARAM_RSA_N, modulus.get()) != 1
        || OSSL_PARAM_BLD_push_BN(builder.get(), OSSL_PKEY_PARAM_RSA_E, exponent.get()) != 1)
        return nullptr;
    const auto parameters = owned(OSSL_PARAM_BLD_to_param(builder.get()), OSSL_PARAM_free);
    const auto context =
        owned(EVP_PKEY_CTX_new_from_name(nullptr, "RSA", nullptr), EVP_PKEY_CTX_free);
    EVP_PKEY *key = nullptr;
    if (parameters && context && EVP_PKEY_fromdata_init(context.get()) == 1)
        EVP_PKEY_fromdata(context.get(), &key, EVP_PKEY_PUBLIC_KEY, parameters.get());
    return key;
}

} // namespace

const Algorithm *Algorithm::named(std::string_view name)
{
    const auto *found = std::ranges::find(algorithms, name, &Algorithm::name);
    return found == algorithms.end() ? nullptr : found;
}

Key Key::fromSecret(std::string secret)
{
    Key key;
    key.m_secret = std::move(secret);
    return key;
}

std::optional<Key> Key::adopt(EVP_PKEY *key)
{
    Key adopted;
    adopted.m_key.reset(key, EVP_PKEY_free);
    if (key != nullptr && EVP_PKEY_is_a(key, "ED25519") == 1)
        adopted.m_family = Ed25519;
    else if (key != nullptr && EVP_PKEY_is_a(key, "RSA") == 1
             && EVP_PKEY_get_bits(key) >= fewestRsaBits)
        adopted.m_family = Rsa;
    else
        return std::nullopt;
    return adopted;
}

Result<std::vector<Key>> Key::fromPublicPem(std::string_view pem)
{
    const ErrorsCleared cleared;
    const Error refusal = Error::invalid(
        "PEM public keys or certificates, each Ed25519 or RSA of at least 2048 bits");
    constexpr std::string_view opening = "-----BEGIN";
    // A variable often has its line breaks written as escapes.
    const std::string text = QByteArrayView(pem).toByteArray().replace("\\n", "\n").toStdString();
    std::vector<Key> keys;
    for (std::size_t at = text.find(opening); at != std::string::npos;) {
        const std::size_t next = text.find(opening, at + 1);
        const std::string_view block = std::string_view(text).substr(at, next - at);
        std::optional<Key> key = adopt(readPublicBlock(block));
        if (!key || block.find("PRIVATE KEY") != std::string_view::npos)
            return refusal;
        keys.push_back(std::move(*key));
        at = next;
    }
    if (keys.empty())
        return refusal;
    return keys;
}

Result<Key> Key::fromPrivatePem(std::string_view pem)
{
    const ErrorsCleared cleared;
    if (std::optional<Key> key =
            adopt(PEM_read_bio_PrivateKey(readerOf(pem).get(), nullptr, noPassphrase, nullptr)))
        return std::move(*key);
    return Error::invalid(
        "a PEM private key without a passphrase, Ed25519 or RSA of at least 2048 bits");
}

Result<std::vector<Key>> Key::fromJwks(std::string_view json)
{
    const ErrorsCleared cleared;
    const Result<JsonDocument> document = JsonDocument::parse(json);
    if (!document || !document->root()["keys"].isArray())
        return Error::invalid("the reply is not a JSON object with a `keys` array");
    std::vector<Key> keys;
    for (const JsonValue jwk : document->root()["keys"]) {
        std::optional<Key> key = adopt(readJwk(jwk));
        if (!key || !isForVerifying(jwk))
            continue;
        key->m_id = jwk["kid"].text();
        if (key->m_family == Rsa)
            key->m_algorithm = jwk["alg"].text();
        keys.push_back(std::move(*key));
    }
    return keys;
}

bool Key::verifies(const Algorithm &algorithm, std::string_view text,
                   std::string_view signature) const
{
    if (algorithm.family != m_family || (!m_algorithm.empty() && m_algorithm != algorithm.name))
        return false;
    if (m_family == Hmac) {
        const Result<std::string> own = sign(algorithm, text);
        return own && own->size() == signature.size()
               && CRYPTO_memcmp(own->data(), signature.data(), own->size()) == 0;
    }
    const ErrorsCleared cleared;
    const auto context = owned(EVP_MD_CTX_new(), EVP_MD_CTX_free);
    return context
           && EVP_DigestVerifyInit_ex(context.get(), nullptr, algorithm.digest, nullptr, nullptr,
                                      m_key.get(), nullptr)
                  == 1
           && EVP_DigestVerify(context.get(), bytesOf(signature), signature.size(), bytesOf(text),
                               text.size())
                  == 1;
}

Result<std::string> Key::sign(const Algorithm &algorithm, std::string_view text) const
{
    if (algorithm.family != m_family)
        return Error::invalid("this key cannot sign with " + std::string(algorithm.name));
    const ErrorsCleared cleared;
    std::size_t size = m_key ? std::size_t(EVP_PKEY_get_size(m_key.get())) : EVP_MAX_MD_SIZE;
    std::string signature(size, '\0');
    bool isSigned = false;
    if (m_family == Hmac) {
        isSigned =
            EVP_Q_mac(nullptr, "HMAC", nullptr, algorithm.digest, nullptr, m_secret.data(),
                      m_secret.size(), bytesOf(text), text.size(), bufferOf(signature), size, &size)
            != nullptr;
    } else if (const auto context = owned(EVP_MD_CTX_new(), EVP_MD_CTX_free)) {
        isSigned =
            EVP_DigestSignInit_ex(context.get(), nullptr, algorithm.digest, nullptr, nullptr,
                                  m_key.get(), nullptr)
                == 1
            && EVP_DigestSign(context.get(), bufferOf(signature), &size, bytesOf(text), text.size())
                   == 1;
    }
    if (!isSigned)
        return Error::internal("OpenSSL could not sign with " + std::string(algorithm.name));
    signature.resize(size);
    return signature;
}

std::string toBase64Url(std::string_view bytes)
{
    return QByteArrayView(bytes).toByteArray().toBase64(base64Url).toStdString();
}

std::optional<std::string> fromBase64Url(std::string_view text)
{
    std::string bytes =
        QByteArray::fromBase64(QByteArrayView(text).toByteArray(), base64Url).toStdString();
    return toBase64Url(bytes) == text ? std::optional(std::move(bytes)) : std::nullopt;
}

} // namespace laneway
