#pragma once

#include <QObject>

#include <memory>

namespace laneway::test {

using SuiteFactory = std::unique_ptr<QObject> (*)();

/// Adds a suite to this executable. Its name is that of `file` between "tst_" and ".cpp".
bool registerSuite(const char *file, SuiteFactory factory) noexcept;

} // namespace laneway::test

/// Registers the one Qt Test class of a tst_*.cpp file.
#define LANEWAY_SUITE(Class)                                                                       \
    [[maybe_unused]] static const bool registered = laneway::test::registerSuite(                  \
        __FILE__, []() -> std::unique_ptr<QObject> { return std::make_unique<Class>(); });
