#include "gateway/accounts/signer.h"

#include "auth/token.h"
#include "model/json.h"
#include "model/jsonwriter.h"

#include <QCryptographicHash>
#include <QRandomGenerator>

#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/pem.h>

namespace laneway::gateway {
namespace {

using OwnedKey = std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)>;
using OwnedBio = std::unique_ptr<BIO, decltype(&BIO_free)>;

constexpr std::string_view issuer = "laneway-gateway";
constexpr std::string_view sessionPurpose = "session";

std::int64_t unixSeconds(Timestamp time)
{
    return std::chrono::floor<std::chrono::seconds>(time).time_since_epoch().count();
}

/// Of a key that is known to be Ed25519 and to have no passphrase.
std::string rawPublicKey(const std::string &privatePem)
{
    const OwnedBio reader(BIO_new_mem_buf(privatePem.data(), int(privatePem.size())), BIO_free);
    const OwnedKey key(PEM_read_bio_PrivateKey(reader.get(), nullptr, nullptr, nullptr),
                       EVP_PKEY_free);
    std::size_t size = 32;
    std::string raw(size, '\0');
    EVP_PKEY_get_raw_public_key(key.get(), reinterpret_cast<unsigned char *>(raw.data()), &size);
    ERR_clear_error();
    return raw;
}

} // namespace

std::string randomBytes(std::size_t count)
{
    std::string bytes(count, '\0');
    for (char &byte : bytes)
        byte = char(QRandomGenerator::system()->generate());
    return bytes;
}

std::string sha256(std::string_view bytes)
{
    return QCryptographicHash::hash(QByteArrayView(bytes), QCryptographicHash::Sha256)
        .toStdString();
}

Timestamp fromNow(std::chrono::seconds life)
{
    return std::chrono::floor<std::chrono::microseconds>(std::chrono::system_clock::now()) + life;
}

Signer::Signer(Key key, std::string_view algorithm)
    : m_key(std::move(key)), m_algorithm(Algorithm::named(algorithm))
{
}

Signer Signer::fromSecret(std::string secret)
{
    return {Key::fromSecret(std::move(secret)), "HS256"};
}

Result<Signer> Signer::fromPrivatePem(std::string_view pem)
{
    // A variable often has its line breaks written as escapes.
    const std::string text = QByteArrayView(pem).toByteArray().replace("\\n", "\n").toStdString();
    const Result<Key> key = Key::fromPrivatePem(text);
    if (!key || key->family() != Algorithm::Family::Ed25519)
        return Error::invalid("an Ed25519 private key in PEM, without a passphrase");

    Signer signer(*key, "EdDSA");
    const std::string x = toBase64Url(rawPublicKey(text));
    // Its thumbprint, as RFC 7638 defines it.
    signer.m_keyId = toBase64Url(sha256(R"({"crv":"Ed25519","kty":"OKP","x":")" + x + R"("})"));
    JsonWriter json;
    json.beginObject().key("keys").beginArray().beginObject();
    json.field("kty", "OKP").field("crv", "Ed25519").field("x", x);
    json.field("kid", signer.m_keyId).field("use", "sig").field("alg", "EdDSA");
    signer.m_publicKeys = json.endObject().endArray().endObject().take();
    return signer;
}

Result<std::string> Signer::newPrivatePem()
{
    const OwnedKey key(EVP_PKEY_Q_keygen(nullptr, nullptr, "ED25519"), EVP_PKEY_free);
    const OwnedBio writer(BIO_new(BIO_s_mem()), BIO_free);
    if (!key || !writer
        || PEM_write_bio_PrivateKey(writer.get(), key.get(), nullptr, nullptr, 0, nullptr, nullptr)
               != 1)
        return Error::internal("OpenSSL could not make an Ed25519 key");
    char *text = nullptr;
    const long size = BIO_get_mem_data(writer.get(), &text);
    return std::string(text, std::size_t(size));
}

Result<std::string> Signer::sign(std::string_view purpose, Timestamp expiresAt,
                                 const JsonWriter &claims) const
{
    JsonWriter json;
    json.beginObject().fields(claims).field("use", purpose).field("iss", issuer);
    json.field("iat", unixSeconds(fromNow({}))).field("exp", unixSeconds(expiresAt));
    json.field("jti", toBase64Url(randomBytes(12))).endObject();
    return mintToken(m_key, *m_algorithm, m_keyId, json.take());
}

std::optional<std::string> Signer::verify(std::string_view purpose, std::string_view token) const
{
    const Result<Token> parsed = Token::parse(token, m_algorithm->name);
    if (!parsed || !m_key.verifies(*parsed->algorithm, parsed->signedText, parsed->signature))
        return std::nullopt;
    const Result<JsonDocument> document = JsonDocument::parse(parsed->claimsJson);
    const JsonValue claims = document ? document->root() : JsonValue();
    if (claims["iss"].text() != issuer || claims["use"].text() != purpose
        || claims["exp"].toInteger().value_or(0) <= unixSeconds(fromNow({})))
        return std::nullopt;
    return parsed->claimsJson;
}

Result<std::string> Signer::signSession(const SessionClaims &claims) const
{
    JsonWriter json;
    // Roles are looked up for each request. This one is for clients that expect the claim.
    json.field("sub", claims.user).field("sid", claims.session).field("role", "user");
    if (claims.isShort)
        json.field("short", true);
    return sign(sessionPurpose, claims.expiresAt, json);
}

std::optional<SessionClaims> Signer::verifySession(std::string_view token) const
{
    const std::string json = verify(sessionPurpose, token).value_or("");
    const Result<JsonDocument> document = JsonDocument::parse(json);
    const JsonValue claims = document ? document->root() : JsonValue();
    const std::optional<Uuid> user = Uuid::parse(claims["sub"].text());
    const std::optional<Uuid> session = Uuid::parse(claims["sid"].text());
    if (!user || !session)
        return std::nullopt;
    const std::chrono::seconds end(claims["exp"].toInteger().value_or(0));
    return SessionClaims{*user, *session, Timestamp(end), !claims["short"].isMissing()};
}

} // namespace laneway::gateway
