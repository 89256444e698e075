#include "auth/secretfile.h"

#include <QFile>

namespace laneway {

Result<std::string> readSecretFile(const std::string &path)
{
    constexpr qint64 mostBytes = 65536;
    QFile file(QFile::decodeName(path.c_str()));
    if (!file.open(QIODevice::ReadOnly))
        return Error::invalid("a file that can be read (" + file.errorString().toStdString() + ")");
    QByteArray content = file.read(mostBytes + 1);
    if (content.size() > mostBytes)
        return Error::invalid("a file of at most 64 KiB");
    if (content.endsWith('\n'))
        content.chop(content.endsWith("\r\n") ? 2 : 1);
    if (content.isEmpty())
        return Error::invalid("a file that is not empty");
    return content.toStdString();
}

} // namespace laneway
