#include "gateway/accounts/password.h"

#include "gateway/accounts/signer.h"
#include "model/text.h"

#include <QRegularExpression>

#include <openssl/crypto.h>
#include <openssl/err.h>
#include <openssl/evp.h>

namespace laneway::gateway {
namespace {

constexpr std::size_t fewestBytes = 10;
constexpr std::size_t mostBytes = 1024;
constexpr std::size_t saltBytes = 16;
constexpr qsizetype hashBytes = 32;
constexpr std::uint64_t mostMemoryBytes = 256 << 20;

/// One of the settings that OWASP's password storage guide gives as equally strong.
struct Cost {
    int logRounds = 15;
    int blockSize = 8;
    int passes = 3;
};

/// Empty if OpenSSL refuses the cost.
QByteArray derive(std::string_view password, const QByteArray &salt, Cost cost)
{
    QByteArray hash(hashBytes, '\0');
    const int outcome = EVP_PBE_scrypt(
        password.data(), password.size(), reinterpret_cast<const unsigned char *>(salt.constData()),
        salt.size(), std::uint64_t(1) << cost.logRounds, cost.blockSize, cost.passes,
        mostMemoryBytes, reinterpret_cast<unsigned char *>(hash.data()), hash.size());
    ERR_clear_error();
    return outcome == 1 ? hash : QByteArray();
}

} // namespace

Result<> checkNewPassword(std::string_view password)
{
    if (password.size() < fewestBytes || password.size() > mostBytes)
        return Error::invalid("a password must have from 10 to 1,024 bytes");
    if (!isUtf8(password) || hasControlCharacter(password))
        return Error::invalid("a password must be one line of UTF-8 text");
    return Done{};
}

Result<std::string> hashPassword(std::string_view password)
{
    const Cost cost;
    const QByteArray salt = QByteArray::fromStdString(randomBytes(saltBytes));
    const QByteArray hash = derive(password, salt, cost);
    if (hash.isEmpty())
        return Error::internal("OpenSSL could not hash the password");
    return QString::asprintf("$scrypt$ln=%d,r=%d,p=%d$%s$%s", cost.logRounds, cost.blockSize,
                             cost.passes, salt.toBase64(QByteArray::OmitTrailingEquals).constData(),
                             hash.toBase64(QByteArray::OmitTrailingEquals).constData())
        .toStdString();
}

bool matchesHash(std::string_view password, std::string_view hash)
{
    static const QRegularExpression format(
        R"(^\$scrypt\$ln=([12]?\d),r=(\d\d?),p=(\d\d?)\$([A-Za-z0-9+/]+)\$([A-Za-z0-9+/]{43})$)");
    const QRegularExpressionMatch parts = format.match(QString::fromStdString(std::string(hash)));
    const auto number = [&parts](int index) { return parts.captured(index).toInt(); };
    const auto bytes = [&parts](int index) {
        return QByteArray::fromBase64(parts.captured(index).toLatin1());
    };
    const QByteArray derived = derive(
        password, bytes(4), parts.hasMatch() ? Cost{number(1), number(2), number(3)} : Cost{});
    const QByteArray wanted = bytes(5);
    return derived.size() == hashBytes && wanted.size() == hashBytes
           && CRYPTO_memcmp(derived.constData(), wanted.constData(), hashBytes) == 0;
}

} // namespace laneway::gateway
