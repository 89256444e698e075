#include "localcell/cellfixture.h"

#include <QDir>
#include <QTest>

#include <libpq-fe.h>

namespace laneway::test {

Scratch::Scratch() : m_directory("/tmp/laneway-test-XXXXXX")
{
    QFile::setPermissions(m_directory.path(),
                          QFile::permissions(m_directory.path()) | QFile::ExeOther);
}

QString Scratch::path(const QString &name) const
{
    return m_directory.filePath(name);
}

QString query(const std::string &connectionString, const char *sql)
{
    const std::unique_ptr<PGconn, decltype(&PQfinish)> connection(
        PQconnectdb(connectionString.c_str()), PQfinish);
    if (PQstatus(connection.get()) != CONNECTION_OK)
        return PQerrorMessage(connection.get());
    const std::unique_ptr<PGresult, decltype(&PQclear)> result(PQexec(connection.get(), sql),
                                                               PQclear);
    return PQntuples(result.get()) > 0 ? PQgetvalue(result.get(), 0, 0)
                                       : PQerrorMessage(connection.get());
}

QString refusal(const QString &dataDirectory, const LocalCellOptions &options)
{
    const auto cell = LocalCell::start(dataDirectory, options);
    return cell ? QString() : QString::fromStdString(cell.error().message);
}

void writeFile(const QString &path, const QByteArray &content)
{
    QVERIFY(QDir().mkpath(QFileInfo(path).path()));
    QFile file(path);
    QVERIFY(file.open(QIODevice::WriteOnly));
    QCOMPARE(file.write(content), content.size());
}

} // namespace laneway::test
