#pragma once

#include "ops/spool/spoolrecord.h"

#include <QDir>
#include <QFile>

#include <deque>
#include <functional>

namespace laneway {

/// One broker's spool on disk: numbered files of records, the oldest first. Every call blocks.
class SpoolFiles
{
public:
    struct Placed {
        /// Where it begins in its file.
        std::int64_t position = 0;
        std::int64_t size = 0;
        SpoolRecord record;
    };

    /// Consecutive records of the oldest file.
    struct Batch {
        Uuid fileId;
        std::vector<Placed> records;
        std::int64_t end = 0;
    };

    /// Takes a numbered folder under `root` that no running broker has, and one with records
    /// before an empty one. It mends what a crash left, and gives `found` each record.
    Result<> open(const QString &root, const std::function<void(const Placed &)> &found);

    /// Returns once they are on the disk. If it fails, none of them is.
    Result<> append(std::string_view records);

    /// What follows the last batch that was passed. No records means that the oldest file has none
    /// left.
    Result<Batch> read();
    /// Moves on to the end of a batch whose records are all settled. True if its file was deleted.
    bool pass(const Batch &batch);

    /// Copies a record of the oldest file that cannot be replayed to the folder `failed`.
    Result<> setAside(const Placed &placed);
    [[nodiscard]] QFileInfoList listSetAside() const;

    [[nodiscard]] bool isEmpty() const { return m_files.empty(); }
    [[nodiscard]] QString path() const { return m_folder.path(); }

private:
    struct File {
        QString path;
        Uuid id;
        std::int64_t size = 0;
    };

    Result<> lock(const QString &root);
    Result<> recover(const QString &name, const std::function<void(const Placed &)> &found);
    Result<> beginFile();
    Result<> setAside(const Uuid &fileId, std::int64_t position, std::string_view bytes);

    QDir m_folder;
    QFile m_lock;
    std::deque<File> m_files;
    /// Open while the last file takes records.
    QFile m_tail;
    std::int64_t m_nextNumber = 1;
    /// In the oldest file.
    std::int64_t m_passed = 0;
};

} // namespace laneway
