#include "benchdatabase.h"

#include "cli/table.h"
#include "model/text.h"
#include "sqlconnection.h"

#include <QFileInfo>
#include <QStorageInfo>
#include <QThread>

#include <unistd.h>

#include <fstream>

namespace laneway::bench {
namespace {

constexpr const char *readSettings = R"(
    SELECT current_setting('fsync') = 'on' AND current_setting('synchronous_commit') = 'on',
           split_part(current_setting('server_version'), ' ', 1) || ', '
               || string_agg(name || '=' || current_setting(name), ', ')
    FROM unnest(ARRAY['fsync', 'synchronous_commit', 'wal_sync_method', 'shared_buffers']) name)";

constexpr const char *dropSchemas = R"(
    DO $$
    DECLARE name text;
    BEGIN
        FOR name IN SELECT nspname FROM pg_namespace
                    WHERE nspname !~ '^(pg_.*|public|information_schema)$' LOOP
            EXECUTE format('DROP SCHEMA %I CASCADE', name);
        END LOOP;
    END $$)";

std::string processorName()
{
    std::ifstream file("/proc/cpuinfo");
    for (std::string line; std::getline(file, line);) {
        if (line.starts_with("model name"))
            return std::string(trimmed(std::string_view(line).substr(line.find(':') + 1)));
    }
    return QSysInfo::currentCpuArchitecture().toStdString();
}

} // namespace

Result<> BenchDatabase::start(const QString &keptDirectory)
{
    const QString directory = keptDirectory.isEmpty() ? m_directory.path("cell") : keptDirectory;
    const QByteArray fileSystem =
        QStorageInfo(QFileInfo(directory).absolutePath()).fileSystemType();
    if (fileSystem == "tmpfs" || fileSystem == "ramfs") {
        return Error::invalid("the temporary directory is in memory, where fsync does nothing; "
                              "set TMPDIR to a directory on a disk");
    }

    Result<std::unique_ptr<LocalCell>> cell = LocalCell::start(directory);
    if (!cell)
        return cell.error();
    m_cell = std::move(*cell);
    m_cellDirectory = directory;

    const Result<Rows> settings = SqlConnection(connectionString()).run(readSettings);
    if (!settings)
        return settings.error();
    m_settings = std::string(settings->text(0, 1)) + ", on " + fileSystem.toStdString();
    if (settings->text(0, 0) != "t")
        return Error::internal("commits are not durable in PostgreSQL " + m_settings);
    return Done{};
}

Result<> BenchDatabase::restart()
{
    m_cell.reset();
    return start(QString(m_cellDirectory));
}

Result<> BenchDatabase::reset() const
{
    SqlConnection connection(connectionString());
    for (const char *statement : {dropSchemas, "CHECKPOINT"}) {
        if (const Result<Rows> rows = connection.run(statement); !rows)
            return rows.error();
    }
    return Done{};
}

std::string BenchDatabase::describe() const
{
    const double memoryBytes = double(sysconf(_SC_PHYS_PAGES)) * double(sysconf(_SC_PAGESIZE));
    const std::string hardware = processorName() + ", "
                                 + std::to_string(QThread::idealThreadCount()) + " cores, "
                                 + formatNumber(memoryBytes / 1e9, 1) + " GB, "
                                 + QSysInfo::prettyProductName().toStdString();
    return formatTable({{"Hardware", hardware}, {"PostgreSQL", m_settings}}, 2);
}

} // namespace laneway::bench
