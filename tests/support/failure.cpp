#include "support/failure.h"

#include <QTest>

#include <mutex>

namespace laneway::test {

bool fail(const QString &reason, Caller caller)
{
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    QTest::qFail(qUtf8Printable(reason), caller.file_name(), int(caller.line()));
    return false;
}

} // namespace laneway::test
