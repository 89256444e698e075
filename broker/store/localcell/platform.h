#pragma once

#include "model/result.h"

#include <QStringList>

#include <memory>
#include <optional>

/// All that the local cell asks of the operating system. A port implements this header.
namespace laneway::platform {

/// The longest path that a Unix socket can have.
extern const int maxSocketPathBytes;

struct Account {
    unsigned userId = 0;
    unsigned groupId = 0;
    QString name;
};

[[nodiscard]] bool isRoot();
[[nodiscard]] Account currentAccount();
[[nodiscard]] std::optional<Account> accountNamed(const char *name);
/// The owner of `path` itself, not of what it links to.
[[nodiscard]] std::optional<Account> ownerOf(const QString &path);
[[nodiscard]] bool canEnter(const Account &account, const QString &directory);

/// Makes `path`, new or not, a directory that only `owner` can enter. A link is refused.
Result<> makePrivateDirectory(const QString &path, const Account &owner);
/// Replaces the file whole and durably. Anyone who can reach it may read it.
Result<> replaceFile(const QString &path, const QByteArray &content);
Result<> renameDurably(const QString &from, const QString &to);

/// An open file that only its directory's owner can read. Writes go to its end.
class PrivateFile
{
public:
    static Result<std::unique_ptr<PrivateFile>> open(const QString &path);
    explicit PrivateFile(int descriptor) : m_descriptor(descriptor) {}
    ~PrivateFile();
    Q_DISABLE_COPY_MOVE(PrivateFile)

    /// Takes the file's lock, or gives false if it is held. The lock lasts until this object and
    /// every process that inherited it are gone, however they end.
    [[nodiscard]] Result<bool> tryLock() const;
    [[nodiscard]] int descriptor() const { return m_descriptor; }

private:
    int m_descriptor;
};

struct Launch {
    QString program;
    QStringList arguments;
    Account account;
    const PrivateFile &output;
    /// Inherited by the program and all its descendants.
    const PrivateFile &lock;
};

/// Starts a program in a session of its own, out of reach of the terminal's signals, with none of
/// this process's PG* variables. Gives its process id.
Result<int> spawn(const Launch &launch);

/// Collects a spawned process: nothing while it runs, then whether it succeeded.
[[nodiscard]] std::optional<bool> collect(int processId);

/// False if the process is gone, is not PostgreSQL, or is known to serve another directory.
[[nodiscard]] bool isPostgresIn(int processId, const QString &directory);

enum class Shutdown { Fast, Immediate };
void requestShutdown(int processId, Shutdown mode);

} // namespace laneway::platform
