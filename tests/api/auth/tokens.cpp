#include "api/auth/tokens.h"

#include "auth/token.h"

#include <QDateTime>

#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <openssl/pem.h>

namespace laneway::test {
namespace {

QString takeText(BIO *written)
{
    char *data = nullptr;
    const long size = BIO_get_mem_data(written, &data);
    const QString text = QString::fromLatin1(data, size);
    BIO_free(written);
    return text;
}

QString rsaNumber(const EVP_PKEY *key, const char *name)
{
    BIGNUM *number = nullptr;
    EVP_PKEY_get_bn_param(key, name, &number);
    QByteArray bytes(BN_num_bytes(number), '\0');
    BN_bn2bin(number, reinterpret_cast<unsigned char *>(bytes.data()));
    BN_free(number);
    return base64Url(bytes);
}

} // namespace

KeyPair::KeyPair(int rsaBits)
{
    EVP_PKEY *key = rsaBits == 0 ? EVP_PKEY_Q_keygen(nullptr, nullptr, "ED25519")
                                 : EVP_PKEY_Q_keygen(nullptr, nullptr, "RSA", std::size_t(rsaBits));
    BIO *text = BIO_new(BIO_s_mem());
    PEM_write_bio_PrivateKey(text, key, nullptr, nullptr, 0, nullptr, nullptr);
    privatePem = takeText(text);
    text = BIO_new(BIO_s_mem());
    PEM_write_bio_PUBKEY(text, key);
    publicPem = takeText(text);
    if (rsaBits == 0) {
        QByteArray x(32, '\0');
        auto size = std::size_t(x.size());
        EVP_PKEY_get_raw_public_key(key, reinterpret_cast<unsigned char *>(x.data()), &size);
        jwk = object({{"kty", "OKP"}, {"crv", "Ed25519"}, {"x", base64Url(x)}});
    } else {
        jwk = object({{"kty", "RSA"},
                      {"n", rsaNumber(key, OSSL_PKEY_PARAM_RSA_N)},
                      {"e", rsaNumber(key, OSSL_PKEY_PARAM_RSA_E)}});
    }
    EVP_PKEY_free(key);
}

QString base64Url(const QByteArray &bytes)
{
    return bytes.toBase64(QByteArray::Base64UrlEncoding | QByteArray::OmitTrailingEquals);
}

QString signedToken(const Json &claims, const QString &algorithm, const QString &key,
                    const QString &keyId)
{
    const Key signer = key.contains("PRIVATE KEY") ? *Key::fromPrivatePem(key.toStdString())
                                                   : Key::fromSecret(key.toStdString());
    return QString::fromStdString(*mintToken(signer, *Algorithm::named(algorithm.toStdString()),
                                             keyId.toStdString(), claims.dump().toStdString()));
}

Json secondsFromNow(int seconds)
{
    return QDateTime::currentSecsSinceEpoch() + seconds;
}

Response callAs(const ApiClient &broker, const QString &token, const QByteArray &method,
                const QString &path, const Json &body)
{
    HttpConnection connection(broker.port());
    connection.sendRequest(method, (path.startsWith('/') ? path : "/api/v1/" + path).toUtf8(),
                           body.isMissing() ? QByteArray() : body.dump(),
                           token.isEmpty() ? ""
                                           : "Authorization: Bearer " + token.toUtf8() + "\r\n");
    return connection.receive();
}

} // namespace laneway::test
