#pragma once

#include "support/brokerprocess.h"

namespace laneway::test {

inline constexpr const char *testSecret = "a secret of more than thirty-two bytes";

/// A new key pair, in the forms that brokers and signers take.
struct KeyPair {
    /// 0 bits for Ed25519.
    explicit KeyPair(int rsaBits = 0);

    QString privatePem;
    QString publicPem;
    Json jwk;
};

QString base64Url(const QByteArray &bytes);

/// A token signed with `key`: a PEM private key, or else a secret.
QString signedToken(const Json &claims, const QString &algorithm = "HS256",
                    const QString &key = testSecret, const QString &keyId = {});

/// Unix seconds, that far from now.
Json secondsFromNow(int seconds);

/// Calls a broker with a bearer token, or none if it is empty. Paths are as for ApiClient.
Response callAs(const ApiClient &broker, const QString &token, const QByteArray &method,
                const QString &path, const Json &body = {});

} // namespace laneway::test
