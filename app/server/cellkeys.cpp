#include "server/cellkeys.h"

#include "auth/secretfile.h"
#include "store/keyring.h"

#include <QFileInfo>
#include <QLoggingCategory>
#include <QSaveFile>

#include <fcntl.h>
#include <unistd.h>

namespace laneway {
namespace {

Q_LOGGING_CATEGORY(logKeys, "laneway.encryption", QtInfoMsg)

/// Keys follow, one a line, the current one first.
constexpr std::string_view firstLine = "laneway keys 1\n";

Error fault(const QString &path, const std::string &why)
{
    return Error::invalid("the key file " + path.toStdString() + ' ' + why);
}

/// The file's name must be durable before anything is encrypted with its key.
Result<> makeKeyFile(const QString &path)
{
    const Result<std::string> key = KeyRing::generateKey();
    if (!key)
        return key.error();
    const std::string content = std::string(firstLine) + *key + '\n';
    QSaveFile file(path);
    if (!file.open(QIODevice::WriteOnly)
        || !file.setPermissions(QFile::ReadOwner | QFile::WriteOwner)
        || file.write(content.data(), qint64(content.size())) < 0 || !file.commit())
        return fault(path, "cannot be written: " + file.errorString().toStdString());

    const QByteArray folderPath = QFile::encodeName(QFileInfo(path).absolutePath());
    const int folder = ::open(folderPath.constData(), O_RDONLY | O_CLOEXEC);
    const bool isSynced = folder >= 0 && ::fsync(folder) == 0;
    if (folder >= 0)
        ::close(folder);
    return isSynced ? Result<>(Done{}) : fault(path, "cannot be synced to its disk");
}

Result<KeyRing> localCellKeys(const Settings &settings)
{
    const QString path = settings.dataPath() + "/encryption.key";
    const bool hasGivenKey = !settings.encryptionKey.empty();
    if (!QFileInfo::exists(path)) {
        if (hasGivenKey)
            return KeyRing::parse(settings.encryptionKey, settings.oldEncryptionKeys);
        if (const Result<> made = makeKeyFile(path); !made)
            return made.error();
    }

    const Result<std::string> content = readSecretFile(QFile::encodeName(path).toStdString());
    if (!content)
        return fault(path, "must be " + content.error().message);
    if (!content->starts_with(firstLine) || content->size() == firstLine.size())
        return fault(path, "is damaged, or a later version of Laneway wrote it");
    const std::string keys = content->substr(firstLine.size());
    // With a key given, the cell's own are old ones, and its data moves to the given one.
    Result<KeyRing> ring =
        KeyRing::parse(hasGivenKey ? settings.encryptionKey : keys.substr(0, keys.find('\n', 1)),
                       keys + ',' + settings.oldEncryptionKeys);
    if (!ring)
        return fault(path, "must hold " + ring.error().message);
    return ring;
}

} // namespace

Result<> installKeys(const Settings &settings, bool runsLocalCell)
{
    Result<KeyRing> ring = runsLocalCell
                               ? localCellKeys(settings)
                               : KeyRing::parse(settings.encryptionKey, settings.oldEncryptionKeys);
    if (!ring)
        return ring.error();
    if (ring->canEncrypt() && !settings.encryptionKey.empty())
        qCInfo(logKeys, "Flagged queues are encrypted with the key %s", ring->ids()[0].c_str());
    KeyRing::install(std::move(*ring));
    return Done{};
}

} // namespace laneway
