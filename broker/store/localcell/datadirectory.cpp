#include "localcell/datadirectory.h"

#include "model/text.h"

#include <QDir>

#include <filesystem>

namespace laneway {
namespace {

/// Rises when the directory's layout changes in a way that an older broker would misread.
constexpr int formatVersion = 1;

Result<> create(const QString &path)
{
    namespace fs = std::filesystem;
    const fs::path directory = QFile::encodeName(path).toStdString();
    // Root's database runs as another user, who has to pass through.
    const fs::perms permissions =
        platform::isRoot() ? fs::perms::owner_all | fs::perms::group_exec | fs::perms::others_exec
                           : fs::perms::owner_all;
    std::error_code error;
    fs::path partial;
    for (const fs::path &part : directory) {
        partial /= part;
        if (!fs::is_directory(partial, error) && fs::create_directory(partial, error))
            fs::permissions(partial, permissions, error);
        if (error) {
            return Error::invalid("cannot create the data directory " + path.toStdString() + ": "
                                  + error.message());
        }
    }
    // A directory with other things in it keeps the permissions that its owner chose.
    if (fs::is_empty(directory, error))
        fs::permissions(directory, permissions, fs::perm_options::add, error);
    return Done{};
}

} // namespace

Result<DataDirectory> DataDirectory::open(const QString &path)
{
    if (path.isEmpty() || hasControlCharacter(path.toStdString()))
        return Error::invalid("the data directory's name is empty or has a control character");
    const QString absolutePath = QDir(path).absolutePath();
    if (const Result<> created = create(absolutePath); !created)
        return created.error();

    DataDirectory directory;
    directory.m_path = QDir(absolutePath).canonicalPath();
    Result<> step = directory.chooseAccount();
    if (step)
        step = directory.lock();
    if (step)
        step = directory.checkFormat();
    if (!step)
        return step.error();
    return directory;
}

Result<std::optional<int>> DataDirectory::dataVersion() const
{
    if (!QFileInfo::exists(cluster()))
        return std::optional<int>();
    const int version = readFile(cluster() + "/PG_VERSION").trimmed().toInt();
    if (version == 0) {
        return Error::invalid("cannot read " + cluster().toStdString()
                              + "/PG_VERSION: the data is damaged or belongs to another user");
    }
    return std::optional(version);
}

Result<> DataDirectory::lock()
{
    auto file = platform::PrivateFile::open(m_path + "/broker.lock");
    if (!file)
        return file.error();
    m_brokerLock = std::move(*file);
    const Result<bool> locked = m_brokerLock->tryLock();
    if (!locked)
        return locked.error();
    if (!*locked) {
        return Error::invalid("another broker is using the data directory " + m_path.toStdString()
                              + ". Stop it, or choose another directory with --data-dir");
    }
    return Done{};
}

Result<> DataDirectory::checkFormat() const
{
    const QString file = m_path + "/laneway.format";
    const QByteArray expected = QByteArray::number(formatVersion);
    if (QFileInfo::exists(file)) {
        const QByteArray found = readFile(file).trimmed();
        if (found == expected)
            return Done{};
        return Error::invalid("the data directory " + m_path.toStdString() + " has format \""
                              + clipped(found.toStdString(), 20)
                              + "\", and this broker reads only format " + expected.toStdString()
                              + ". Install a newer Laneway");
    }
    if (!QDir(m_path).entryList({"postgres*", "PG_VERSION"}).isEmpty()) {
        return Error::invalid(m_path.toStdString()
                              + " holds PostgreSQL files that Laneway did not make. Choose an "
                                "empty directory");
    }
    return platform::replaceFile(file, expected + '\n');
}

Result<> DataDirectory::chooseAccount()
{
    m_account = platform::currentAccount();
    if (!platform::isRoot())
        return Done{};

    for (const auto &candidate :
         {platform::ownerOf(cluster()), platform::ownerOf(m_path),
          platform::accountNamed("postgres"), platform::accountNamed("nobody")}) {
        if (!candidate || candidate->userId == 0)
            continue;
        m_account = *candidate;
        if (platform::canEnter(m_account, m_path))
            return Done{};
        return Error::invalid("PostgreSQL does not run as root, and the user "
                              + m_account.name.toStdString() + " cannot reach "
                              + m_path.toStdString()
                              + ". Choose a data directory that it can reach, such as "
                                "/var/lib/laneway, or run as an ordinary user");
    }
    return Error::notFound("PostgreSQL does not run as root, and there is no user named postgres "
                           "or nobody. Run as an ordinary user");
}

QByteArray readFile(const QString &path)
{
    QFile file(path);
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

} // namespace laneway
