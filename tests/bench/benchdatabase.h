#pragma once

#include "localcell/localcell.h"
#include "support/scratchdirectory.h"

namespace laneway::bench {

/// The PostgreSQL that every run shares, in a temporary directory.
class BenchDatabase
{
public:
    /// Fails unless commits are durable, since any other figure would mislead. A
    /// `keptDirectory` is used in place of the temporary one, and stays.
    Result<> start(const QString &keptDirectory = {});

    /// Stops it and starts it again, which empties its buffers but not the system's file cache.
    Result<> restart();

    /// Drops what earlier runs stored and writes their dirty pages, so that no run pays for
    /// another.
    Result<> reset() const;

    [[nodiscard]] std::string connectionString() const { return m_cell->connectionString(); }
    [[nodiscard]] int processId() const { return m_cell->databaseProcessId(); }

    /// Lines about the hardware and the database, to be quoted with the results.
    [[nodiscard]] std::string describe() const;

private:
    test::ScratchDirectory m_directory;
    QString m_cellDirectory;
    std::unique_ptr<LocalCell> m_cell;
    std::string m_settings;
};

} // namespace laneway::bench
