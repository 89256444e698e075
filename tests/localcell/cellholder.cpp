// Stands in for a broker that tests can kill: holds the cell in the directory given, prints its
// connection string, and stops it when standard input ends. Like a broker, it outlives a Ctrl-C.

#include "localcell/localcell.h"

#include <csignal>
#include <iostream>

#include <unistd.h>

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    setpgid(0, 0);
    std::signal(SIGINT, [](int) { [[maybe_unused]] auto n = write(STDOUT_FILENO, "\n", 1); });
    const auto cell = laneway::LocalCell::start(QString::fromLocal8Bit(argv[1]));
    std::cout << (cell ? (*cell)->connectionString() : cell.error().message) << '\n' << std::flush;
    std::cin.get();
    return cell ? 0 : 1;
}
