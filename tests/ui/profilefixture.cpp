#include "ui/profilefixture.h"

#include <QDirIterator>
#include <QMessageAuthenticationCode>
#include <QSettings>

namespace laneway::test {
namespace {

constexpr const char *secret = "a secret of more than thirty-two bytes";

QByteArray base64Url(const QByteArray &bytes)
{
    return bytes.toBase64(QByteArray::Base64UrlEncoding | QByteArray::OmitTrailingEquals);
}

} // namespace

Environment ProfileFixture::environment() const
{
    Environment environment = ConsoleFixture::environment();
    environment.insert({{"JWT_ENABLED", "true"}, {"JWT_SECRET", secret}});
    return environment;
}

QString ProfileFixture::token(int seconds, const QString &role)
{
    const Json claims = object(
        {{"sub", "alice"}, {"role", role}, {"exp", QDateTime::currentSecsSinceEpoch() + seconds}});
    const QByteArray text = base64Url(R"({"alg":"HS256"})") + '.' + base64Url(claims.dump());
    const QByteArray signature =
        QMessageAuthenticationCode::hash(text, secret, QCryptographicHash::Sha256);
    return QString::fromLatin1(text + '.' + base64Url(signature));
}

bool ProfileFixture::add(const QString &name, const QString &addresses,
                         const QMap<QString, QString> &more, Caller caller)
{
    bool ok = ui->click("page > Add a cell…", caller) && ui->fill("profile > name", name, caller)
              && ui->fill("addresses", addresses, caller);
    for (const auto &[field, text] : more.asKeyValueRange())
        ok = ok && (text.isEmpty() ? ui->click(field, caller) : ui->fill(field, text, caller));
    return ok && ui->click("profile > Save", caller) && ui->sees("cell:" + name, caller);
}

bool ProfileFixture::switchTo(const QString &name, Caller caller)
{
    return ui->click("cellCard", caller) && ui->click("switch:" + name, caller)
           && ui->sees("cellCard > " + name, caller);
}

bool ProfileFixture::isOnDisk(const QString &text)
{
    QSettings().sync();
    QDirIterator files(qEnvironmentVariable("XDG_CONFIG_HOME"), QDir::Files | QDir::Hidden,
                       QDirIterator::Subdirectories);
    while (files.hasNext()) {
        QFile file(files.next());
        if (file.open(QIODevice::ReadOnly) && file.readAll().contains(text.toUtf8()))
            return true;
    }
    return false;
}

} // namespace laneway::test
