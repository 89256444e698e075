#include "localcell/binaries.h"

#include <QDir>
#include <QProcess>
#include <QRegularExpression>
#include <QStandardPaths>

#include <map>

namespace laneway {
namespace {

constexpr int oldestVersion = 15;

QString outputOf(const QString &program, const QString &argument)
{
    QProcess process;
    process.start(program, {argument});
    process.waitForFinished();
    return QString::fromLocal8Bit(process.readAllStandardOutput()).trimmed();
}

QStringList usualDirectories()
{
    QStringList directories;
    for (const QFileInfo &version :
         QDir("/usr/lib/postgresql").entryInfoList(QDir::Dirs | QDir::NoDotAndDotDot))
        directories.append(version.filePath() + "/bin");
    if (const QString onPath = QStandardPaths::findExecutable("postgres"); !onPath.isEmpty())
        directories.append(QFileInfo(QFileInfo(onPath).canonicalFilePath()).path());
    if (const QString pgConfig = QStandardPaths::findExecutable("pg_config"); !pgConfig.isEmpty())
        directories.append(outputOf(pgConfig, "--bindir"));
    directories.removeAll(QString());
    directories.removeDuplicates();
    return directories;
}

/// The major version of the server in `directory`, or 0 if it has none.
int serverVersionIn(const QString &directory)
{
    if (!QFileInfo(directory + "/initdb").isExecutable())
        return 0;
    const QString banner = outputOf(directory + "/postgres", "--version");
    return QRegularExpression(R"(\(PostgreSQL\) (\d+))").match(banner).captured(1).toInt();
}

} // namespace

Result<QString> findServerBinaries(const QString &chosenDirectory, std::optional<int> dataVersion)
{
    const bool chosen = !chosenDirectory.isEmpty();
    std::map<int, QString> installed;
    for (const QString &directory :
         chosen ? QStringList{QDir(chosenDirectory).absolutePath()} : usualDirectories()) {
        if (const int version = serverVersionIn(directory); version >= oldestVersion)
            installed.emplace(version, directory);
    }

    const std::string absent =
        chosen ? "are not in " + chosenDirectory.toStdString() : "are not installed";
    if (dataVersion) {
        if (const auto match = installed.find(*dataVersion); match != installed.end())
            return match->second;
        const std::string version = std::to_string(*dataVersion);
        return Error::notFound("the data was written by PostgreSQL " + version
                               + ", whose server programs " + absent
                               + ". Install them (on Debian or Ubuntu: apt install postgresql-"
                               + version + "), or choose another data directory");
    }
    if (installed.empty()) {
        return Error::notFound("the server programs of PostgreSQL " + std::to_string(oldestVersion)
                               + " or later " + absent
                               + ". Install them (on Debian or Ubuntu: apt install postgresql), "
                                 "or name a database of your own with DATABASE_URL");
    }
    return installed.rbegin()->second;
}

} // namespace laneway
