#pragma once

#include <QByteArray>
#include <QString>

namespace laneway::test {

/// A push item with `payload` written as it stands, valid or not.
inline QByteArray rawItem(const QString &queue, const QByteArray &payload)
{
    return R"({"queue":")" + queue.toUtf8() + R"(","payload":)" + payload + '}';
}

/// `items` are joined by commas.
inline QByteArray rawPush(const QByteArray &items)
{
    return R"({"items":[)" + items + "]}";
}

inline QByteArray rawTransaction(const QByteArray &items)
{
    return R"({"operations":[{"type":"push","items":[)" + items + "]}]}";
}

inline QByteArray nestedArrays(int levels)
{
    return QByteArray(levels, '[') + QByteArray(levels, ']');
}

} // namespace laneway::test
