#pragma once

#include <QObject>
#include <QStringList>

namespace laneway {

/// Keeps the latest messages of the categories laneway.*, from any thread, and passes them on to
/// the handler before it. Only one may exist at a time.
class BrokerLog : public QObject
{
    Q_OBJECT

public:
    BrokerLog();
    ~BrokerLog() override;

    [[nodiscard]] QStringList lines() const { return m_lines; }

signals:
    void changed();

private:
    static void handle(QtMsgType type, const QMessageLogContext &context, const QString &message);
    void take();

    QStringList m_lines;
};

} // namespace laneway
