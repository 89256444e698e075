#include "authority.h"

#include <QProcess>

namespace laneway::test {
namespace {

const QString newCertificate = "req -x509 -newkey ec -pkeyopt group:P-256 -noenc ";

} // namespace

Authority::Authority()
{
    openssl(newCertificate + "-subj /CN=root -out root.pem -keyout root.key");
    openssl(newCertificate
            + "-subj /CN=middle -out middle.pem -keyout middle.key -CA root.pem -CAkey root.key");
}

void Authority::issue(const QString &name) const
{
    QDir().mkdir(path(name));
    openssl(newCertificate
            + QString("-subj /CN=%1 -out %1/chain.pem -keyout %1/key.pem -CA middle.pem "
                      "-CAkey middle.key -addext subjectAltName=IP:127.0.0.1")
                  .arg(name));
    QFile middle(path("middle.pem"));
    QFile chain(path(name + "/chain.pem"));
    if (!middle.open(QIODevice::ReadOnly) || !chain.open(QIODevice::Append))
        qFatal("cannot write a certificate chain");
    chain.write(middle.readAll());
}

HttpOptions Authority::serving(const QString &name, HttpOptions options) const
{
    options.certificateFile = path(name + "/chain.pem").toStdString();
    options.keyFile = path(name + "/key.pem").toStdString();
    return options;
}

void Authority::openssl(const QString &arguments) const
{
    QProcess process;
    process.setWorkingDirectory(m_folder.path());
    process.start("openssl", arguments.split(' '));
    if (!process.waitForFinished() || process.exitCode() != 0)
        qFatal("openssl failed: %s", process.readAllStandardError().constData());
}

} // namespace laneway::test
