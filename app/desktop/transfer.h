#pragma once

#include "desktop/session.h"

#include <QUrl>

namespace laneway {

/// Streams a file to or from the API, one at a time. A download that does not finish leaves the
/// file as it was.
class Transfer : public QObject
{
    Q_OBJECT
    QML_ELEMENT
    Q_PROPERTY(bool running READ isRunning NOTIFY changed)
    /// How much has been downloaded.
    Q_PROPERTY(double bytes READ bytes NOTIFY changed)
    Q_PROPERTY(QString error READ error NOTIFY changed)

public:
    using QObject::QObject;

    Q_INVOKABLE void download(const QString &path, const QVariantMap &query, const QUrl &file);
    Q_INVOKABLE void upload(const QString &path, const QVariantMap &query, const QUrl &file);
    Q_INVOKABLE void cancel();

    [[nodiscard]] bool isRunning() const { return m_call != nullptr; }
    [[nodiscard]] double bytes() const { return double(m_bytes); }
    [[nodiscard]] QString error() const { return m_error; }

signals:
    void changed();
    /// After a success. `reply` is an upload's answer.
    void finished(const QJSValue &reply);

private:
    void begin(CellRequest request, std::function<QString()> commit);
    void end(const QString &error);

    /// Owns the call under way.
    QObject *m_call = nullptr;
    qint64 m_bytes = 0;
    QString m_error;
};

} // namespace laneway
