#pragma once

#include <QQmlEngine>

namespace laneway {

/// An engine's instance of one of the Laneway module's singletons, made if need be.
template <typename T>
T &singleton(QQmlEngine &engine, const char *name)
{
    return *engine.singletonInstance<T *>(qmlTypeId("Laneway", 1, 0, name));
}

} // namespace laneway
