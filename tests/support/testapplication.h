#pragma once

#include <QCoreApplication>

#include <memory>

namespace laneway::test {

using ApplicationFactory = std::unique_ptr<QCoreApplication> (*)(int &argc, char **argv);

/// An executable whose suites need more than a QCoreApplication sets this before main() runs.
inline constinit ApplicationFactory applicationFactory = nullptr;

} // namespace laneway::test
