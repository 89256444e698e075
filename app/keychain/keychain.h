#pragma once

#include "model/result.h"

#include <QObject>

#include <functional>

/// The system's keychain. Nothing is ever written to a file in its place.
///
/// Calls take effect in order. Each answers later, unless `owner` is destroyed first. On Linux the
/// calling thread needs GLib's event loop, which Qt uses unless QT_NO_GLIB is set.
namespace laneway::keychain {

/// A missing entry is empty.
void read(const QString &key, QObject *owner, std::function<void(const Result<QString> &)> done);

/// An empty secret removes the entry.
void write(const QString &key, const QString &secret, QObject *owner,
           std::function<void(const Result<> &)> done);

} // namespace laneway::keychain
