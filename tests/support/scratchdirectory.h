#pragma once

#include <QString>

namespace laneway::test {

/// A temporary directory that a database's user can reach. When it is destroyed, or this process
/// dies, any PostgreSQL running from it is stopped and the directory removed.
class ScratchDirectory
{
public:
    ScratchDirectory();
    ~ScratchDirectory();
    Q_DISABLE_COPY_MOVE(ScratchDirectory)

    [[nodiscard]] QString path(const QString &name) const { return m_path + '/' + name; }

private:
    QString m_path;
    /// The sweeper begins when this socket closes.
    int m_lifeline = -1;
};

} // namespace laneway::test
