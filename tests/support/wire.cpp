#include "support/wire.h"

#include <QDateTime>
#include <QRegularExpression>

#include <atomic>

namespace laneway::test {
namespace {

bool matches(const Json &value, const QString &pattern)
{
    return QRegularExpression(QRegularExpression::anchoredPattern(pattern))
        .match(value.text())
        .hasMatch();
}

} // namespace

QString uniqueName(const QString &prefix)
{
    static std::atomic<int> count = 0;
    return prefix + QString::number(++count);
}

QString encoded(const QString &text)
{
    return QString::fromLatin1(text.toUtf8().toPercentEncoding());
}

QString numberedIds(const QString &prefix, int count)
{
    QStringList ids;
    for (int i = 0; i < count; ++i)
        ids << prefix + QString::number(i);
    return ids.join(' ');
}

bool isUuid(const Json &value)
{
    return matches(value, "[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}");
}

bool isUuidV7(const Json &value)
{
    return isUuid(value) && matches(value, ".{14}7.{4}[89ab].*");
}

bool isTime(const Json &value, int fractionalDigits)
{
    return matches(value,
                   QString(R"(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{%1}Z)").arg(fractionalDigits));
}

double secondsUntil(const Json &time)
{
    const QDateTime then = QDateTime::fromString(time.text(), Qt::ISODateWithMs);
    return then.isValid() ? double(QDateTime::currentDateTimeUtc().msecsTo(then)) / 1000 : qQNaN();
}

Json pushItem(const QString &queue, const QString &partition, const QString &id)
{
    return object({{"queue", queue},
                   {"partition", partition},
                   {"transactionId", id},
                   {"payload", object({{"id", id}})}});
}

Json pushItems(const QString &queue, const QString &partition, const QString &ids)
{
    std::vector<Json> items;
    for (const QString &id : ids.split(' ', Qt::SkipEmptyParts))
        items.push_back(pushItem(queue, partition, id));
    return items;
}

Json pushOperation(const QString &queue, const QString &partition, const QString &ids)
{
    return object({{"type", "push"}, {"items", pushItems(queue, partition, ids)}});
}

Json ackOperation(const Json &ackItem)
{
    return ackItem.with("type", "ack");
}

QString Popped::ids() const
{
    return isEmpty() ? QString() : messages().each("transactionId");
}

Json Popped::ackItem(const QString &id, const QString &status) const
{
    const Json message = messages().find("transactionId", id);
    return object({{"transactionId", id},
                   {"partitionId", (message.isMissing() ? body : message)["partitionId"]},
                   {"leaseId", leaseId()},
                   {"consumerGroup", group()},
                   {"status", status}});
}

} // namespace laneway::test
