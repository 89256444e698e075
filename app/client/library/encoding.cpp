#include "encoding.h"

#include <QCryptographicHash>
#include <QUuid>

namespace laneway::client::detail {
namespace {

QByteArray bytesOf(std::string_view text)
{
    return QByteArray::fromRawData(text.data(), qsizetype(text.size()));
}

} // namespace

std::string percentEncoded(std::string_view text)
{
    return bytesOf(text).toPercentEncoding().toStdString();
}

std::string toBase64(std::string_view bytes)
{
    return bytesOf(bytes).toBase64().toStdString();
}

std::string fromBase64(std::string_view text)
{
    return QByteArray::fromBase64(bytesOf(text)).toStdString();
}

std::string sha256(std::string_view bytes)
{
    return QCryptographicHash::hash(bytesOf(bytes), QCryptographicHash::Sha256)
        .toHex()
        .toStdString();
}

std::string mintId()
{
    return QUuid::createUuid().toByteArray(QUuid::WithoutBraces).toStdString();
}

} // namespace laneway::client::detail
