#include "desktop/cells/brokerlog.h"

#include "server/logging.h"

#include <mutex>

namespace laneway {
namespace {

constexpr qsizetype maxLines = 1000;
constexpr qsizetype maxLineLength = 2000;

/// Guards the three that follow.
std::mutex mutex;
BrokerLog *instance = nullptr;
QtMessageHandler previousHandler = nullptr;
QStringList arrived;

void append(QStringList &lines, const QStringList &more)
{
    lines += more;
    lines.remove(0, std::max<qsizetype>(lines.size() - maxLines, 0));
}

} // namespace

BrokerLog::BrokerLog()
{
    const std::scoped_lock lock(mutex);
    Q_ASSERT(!instance);
    instance = this;
    previousHandler = qInstallMessageHandler(handle);
}

BrokerLog::~BrokerLog()
{
    const std::scoped_lock lock(mutex);
    qInstallMessageHandler(previousHandler);
    instance = nullptr;
    arrived.clear();
}

void BrokerLog::handle(QtMsgType type, const QMessageLogContext &context, const QString &message)
{
    std::unique_lock lock(mutex);
    if (instance && QLatin1String(context.category).startsWith(QLatin1String("laneway."))) {
        if (arrived.isEmpty())
            QMetaObject::invokeMethod(instance, &BrokerLog::take, Qt::QueuedConnection);
        append(arrived, {logLine(type, context.category, message.left(maxLineLength))});
    }
    const QtMessageHandler next = previousHandler;
    lock.unlock();
    if (next)
        next(type, context, message);
}

void BrokerLog::take()
{
    {
        const std::scoped_lock lock(mutex);
        append(m_lines, std::exchange(arrived, {}));
    }
    emit changed();
}

} // namespace laneway
