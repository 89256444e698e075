#pragma once

#include <QString>

#include <source_location>

namespace laneway::test {

/// Where a helper was called from, so that its failure points at the test's own line.
using Caller = std::source_location;

/// Fails the running test, which goes on. May be called from any thread. Returns false.
bool fail(const QString &reason, Caller caller = Caller::current());

} // namespace laneway::test
