#include "parts.h"

#include <unistd.h>

#include <cstdio>
#include <fstream>

namespace laneway::bench {

QString urlOf(const test::ApiClient &broker)
{
    return QString("http://127.0.0.1:%1").arg(broker.port());
}

double residentMegabytes(qint64 processId)
{
    std::ifstream file("/proc/" + std::to_string(processId) + "/statm");
    double size = 0;
    double resident = 0;
    file >> size >> resident;
    return resident * double(sysconf(_SC_PAGESIZE)) / 1e6;
}

void report(const QString &name, const QString &figures)
{
    std::printf("%-32s%s\n", qUtf8Printable(name), qUtf8Printable(figures));
    std::fflush(stdout);
}

bool giveUp(const QString &problem)
{
    std::fprintf(stderr, "bench: %s\n", qUtf8Printable(problem));
    return false;
}

} // namespace laneway::bench
