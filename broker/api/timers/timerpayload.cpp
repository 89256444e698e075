#include "api/timers/timerpayload.h"

#include "model/json.h"

#include <QByteArray>

#include <zstd.h>
#include <zstd_errors.h>

#include <memory>

namespace laneway {
namespace {

using Decoded = std::variant<std::string, PayloadFault>;
using enum PayloadFault::Kind;

PayloadFault tooLarge(std::size_t mostBytes)
{
    return {TooLarge, "exceeds the " + std::to_string(mostBytes) + "-byte limit"};
}

Decoded fromBase64(std::string_view base64, std::size_t mostBytes)
{
    if (base64.size() / 4 > mostBytes / 3 + 1)
        return tooLarge(mostBytes);
    const auto bytes =
        QByteArray::fromBase64Encoding(QByteArray(base64.data(), qsizetype(base64.size())),
                                       QByteArray::AbortOnBase64DecodingErrors);
    if (!bytes || base64.size() % 4 != 0)
        return PayloadFault{NotBase64, "must be padded standard base64"};
    if (std::size_t(bytes.decoded.size()) > mostBytes)
        return tooLarge(mostBytes);
    return bytes.decoded.toStdString();
}

/// A frame need not state its size, so this expands into a buffer of the most that is allowed.
Decoded fromZstd(std::string_view packed, std::size_t mostBytes)
{
    const auto buffer = std::make_unique_for_overwrite<char[]>(mostBytes);
    const std::size_t size = ZSTD_decompress(buffer.get(), mostBytes, packed.data(), packed.size());
    if (ZSTD_isError(size) == 0)
        return std::string(buffer.get(), size);
    if (ZSTD_getErrorCode(size) == ZSTD_error_dstSize_tooSmall)
        return tooLarge(mostBytes);
    return PayloadFault{NotZstd, std::string("is not zstd: ") + ZSTD_getErrorName(size)};
}

} // namespace

Decoded decodeTimerPayload(std::string_view base64, bool isZstd, std::size_t mostBytes)
{
    Decoded decoded = fromBase64(base64, mostBytes);
    if (const auto *packed = std::get_if<std::string>(&decoded); packed != nullptr && isZstd)
        decoded = fromZstd(*packed, mostBytes);
    const auto *text = std::get_if<std::string>(&decoded);
    if (text == nullptr)
        return decoded;

    const Result<JsonDocument> document = JsonDocument::parse(*text);
    if (!document)
        return PayloadFault{NotJson, "is not JSON: " + document.error().message};
    return std::string(document->root().raw());
}

} // namespace laneway
