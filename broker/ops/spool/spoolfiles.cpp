#include "ops/spool/spoolfiles.h"

#include "engine/mint.h"

#include <QSaveFile>

#include <cstring>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

namespace laneway {
namespace {

constexpr std::string_view magic = "laneway spool ";
constexpr std::string_view version = "1 ";
/// The magic, the version, the file's id as text and a line feed.
constexpr std::int64_t headerBytes = magic.size() + version.size() + 36 + 1;
constexpr std::int64_t fileBytes = 16 << 20;
constexpr std::int64_t batchBytes = 2 << 20;
constexpr std::size_t batchRecords = 2000;
constexpr int mostFolders = 64;

Error failure(const QString &path, const QString &why)
{
    return Error::unavailable(("the spool cannot use " + path + ": " + why).toStdString());
}

/// A new or deleted name is durable only once its folder is.
bool syncFolder(const QString &path)
{
    const int folder = ::open(QFile::encodeName(path).constData(), O_RDONLY | O_CLOEXEC);
    const bool isSynced = folder >= 0 && ::fsync(folder) == 0;
    if (folder >= 0)
        ::close(folder);
    return isSynced;
}

/// Only the files are private, since the local cell's user has to reach the data directory.
bool makeFolder(const QString &path)
{
    const QString parent = QFileInfo(path).absolutePath();
    return QFileInfo(path).isDir()
           || (makeFolder(parent) && QDir().mkpath(path) && syncFolder(parent));
}

QStringList filesIn(const QDir &folder)
{
    return folder.entryList({"*.spool"}, QDir::Files, QDir::Name);
}

/// The first `size` bytes of a file, for as long as this lives.
class Mapping
{
public:
    Mapping(const QString &path, std::int64_t size) : m_file(path)
    {
        if (size > 0 && m_file.open(QIODevice::ReadOnly) && m_file.size() >= size) {
            if (const uchar *start = m_file.map(0, size))
                bytes = {reinterpret_cast<const char *>(start), std::size_t(size)};
        }
    }

    std::string_view bytes;

private:
    QFile m_file;
};

} // namespace

Result<> SpoolFiles::open(const QString &root, const std::function<void(const Placed &)> &found)
{
    if (const Result<> locked = lock(root); !locked)
        return locked;
    for (const QString &name : filesIn(m_folder)) {
        m_nextNumber =
            std::max<std::int64_t>(m_nextNumber, name.section('.', 0, 0).toLongLong() + 1);
        if (const Result<> recovered = recover(name, found); !recovered)
            return recovered;
    }
    return Done{};
}

Result<> SpoolFiles::lock(const QString &root)
{
    for (const bool needsRecords : {true, false}) {
        for (int number = 1; number <= mostFolders; ++number) {
            const QDir folder(root + '/' + QString::number(number));
            if (needsRecords && filesIn(folder).isEmpty())
                continue;
            if (!makeFolder(folder.path()))
                return failure(folder.path(), std::strerror(errno));
            // The file stays, and is empty, so a full disk keeps no broker from its records. The
            // kernel's lock on it ends with its owner, also in another container.
            m_lock.close();
            m_lock.setFileName(folder.filePath("lock"));
            if (!m_lock.open(QIODevice::ReadWrite, QFile::ReadOwner | QFile::WriteOwner))
                return failure(m_lock.fileName(), m_lock.errorString());
            if (::flock(m_lock.handle(), LOCK_EX | LOCK_NB) == 0) {
                m_folder = folder;
                return Done{};
            }
            if (errno != EWOULDBLOCK)
                return failure(m_lock.fileName(), std::strerror(errno));
        }
    }
    return failure(root, "other brokers hold all its folders");
}

Result<> SpoolFiles::recover(const QString &name, const std::function<void(const Placed &)> &found)
{
    File file{.path = m_folder.filePath(name)};
    file.size = QFileInfo(file.path).size();
    if (file.size <= headerBytes) {
        QFile::remove(file.path);
        return Done{};
    }
    const Mapping mapping(file.path, file.size);
    const std::string_view bytes = mapping.bytes;
    if (bytes.empty())
        return failure(file.path, "it cannot be read");
    if (bytes.starts_with(magic) && !bytes.substr(magic.size()).starts_with(version))
        return failure(file.path, "a later version of Laneway wrote it");

    const std::optional<Uuid> id = Uuid::parse(bytes.substr(magic.size() + version.size(), 36));
    if (!bytes.starts_with(magic) || !id) {
        // Without its id there is no telling how much of it has been replayed.
        const Result<> kept = setAside(mintId(), 0, bytes);
        if (kept)
            QFile::remove(file.path);
        return kept;
    }
    file.id = *id;
    for (std::int64_t at = headerBytes; at < file.size;) {
        const std::string_view rest = bytes.substr(std::size_t(at));
        SpoolEntry entry = SpoolEntry::read(rest);
        if (entry.kind == SpoolEntry::Kind::Locked)
            return failure(file.path, entry.obstacle.c_str());
        if (entry.kind == SpoolEntry::Kind::Record) {
            found({at, std::int64_t(entry.size), std::move(entry.record)});
        } else if (entry.kind == SpoolEntry::Kind::Damaged) {
            if (const Result<> kept = setAside(file.id, at, rest.substr(0, entry.size)); !kept)
                return kept;
        }
        at += std::int64_t(entry.size);
    }
    m_files.push_back(std::move(file));
    return Done{};
}

Result<> SpoolFiles::beginFile()
{
    m_tail.close();
    const File file{m_folder.filePath(QString("%1.spool").arg(m_nextNumber++, 12, 10, QChar('0'))),
                    mintId(), headerBytes};
    const std::string header =
        std::string(magic).append(version).append(std::string_view(file.id.text())) + '\n';
    m_tail.setFileName(file.path);
    if (!m_tail.open(QIODevice::WriteOnly | QIODevice::NewOnly | QIODevice::Unbuffered,
                     QFile::ReadOwner | QFile::WriteOwner)
        || m_tail.write(header.data(), headerBytes) != headerBytes
        || !syncFolder(m_folder.path())) {
        const Error error = failure(file.path, m_tail.errorString());
        m_tail.remove();
        return error;
    }
    m_files.push_back(file);
    return Done{};
}

Result<> SpoolFiles::append(std::string_view records)
{
    if (!m_tail.isOpen() || m_files.back().size >= fileBytes) {
        if (const Result<> begun = beginFile(); !begun)
            return begun;
    }
    File &file = m_files.back();
    const auto size = std::ssize(records);
    const bool isWritten = m_tail.write(records.data(), qint64(records.size())) == size;
    if (isWritten && ::fsync(m_tail.handle()) == 0) {
        file.size += size;
        return Done{};
    }
    // QFile keeps no error for a write that was cut short.
    const Error error = failure(file.path, std::strerror(errno));
    // What was refused must not be replayed after a restart. A file whose fsync has failed is not
    // trusted with more.
    m_tail.resize(file.size);
    ::fsync(m_tail.handle());
    m_tail.close();
    return error;
}

Result<SpoolFiles::Batch> SpoolFiles::read()
{
    const File &file = m_files.front();
    const Mapping mapping(file.path, file.size);
    if (mapping.bytes.empty())
        return failure(file.path, "it cannot be read");
    const std::int64_t start = std::max(m_passed, headerBytes);
    Batch batch{.fileId = file.id, .end = start};
    while (batch.end < file.size && batch.records.size() < batchRecords
           && (batch.records.empty() || batch.end - start < batchBytes)) {
        const std::string_view rest = mapping.bytes.substr(std::size_t(batch.end));
        SpoolEntry entry = SpoolEntry::read(rest);
        if (entry.kind == SpoolEntry::Kind::Locked)
            return failure(file.path, entry.obstacle.c_str());
        if (entry.kind == SpoolEntry::Kind::Record) {
            batch.records.push_back({batch.end, std::int64_t(entry.size), std::move(entry.record)});
        } else if (entry.kind == SpoolEntry::Kind::Damaged) {
            const Result<> kept = setAside(file.id, batch.end, rest.substr(0, entry.size));
            if (!kept)
                return kept.error();
        }
        batch.end += std::int64_t(entry.size);
    }
    return batch;
}

bool SpoolFiles::pass(const Batch &batch)
{
    m_passed = batch.end;
    if (m_passed < m_files.front().size)
        return false;
    if (m_files.size() == 1)
        m_tail.close();
    const bool isDeleted = QFile::remove(m_files.front().path) && syncFolder(m_folder.path());
    m_files.pop_front();
    m_passed = 0;
    return isDeleted;
}

Result<> SpoolFiles::setAside(const Placed &placed)
{
    const File &file = m_files.front();
    const Mapping mapping(file.path, placed.position + placed.size);
    if (mapping.bytes.empty())
        return failure(file.path, "it cannot be read");
    return setAside(file.id, placed.position, mapping.bytes.substr(std::size_t(placed.position)));
}

Result<> SpoolFiles::setAside(const Uuid &fileId, std::int64_t position, std::string_view bytes)
{
    const QString folder = m_folder.filePath("failed");
    QSaveFile file(QString("%1/%2-%3.record")
                       .arg(folder, QString::fromStdString(std::string(fileId.text())))
                       .arg(position));
    if (!makeFolder(folder) || !file.open(QIODevice::WriteOnly)
        || !file.setPermissions(QFile::ReadOwner | QFile::WriteOwner)
        || file.write(bytes.data(), qint64(bytes.size())) < 0 || !file.commit()
        || !syncFolder(folder))
        return failure(folder, file.errorString());
    return Done{};
}

QFileInfoList SpoolFiles::listSetAside() const
{
    return QDir(m_folder.filePath("failed")).entryInfoList({"*.record"}, QDir::Files);
}

} // namespace laneway
