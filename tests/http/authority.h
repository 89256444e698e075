#pragma once

#include "http/httpserver.h"

#include <QTemporaryDir>

namespace laneway::test {

/// A private certificate authority with an intermediate one, in a temporary folder.
class Authority
{
public:
    Authority();

    [[nodiscard]] QString path(const QString &name) const { return m_folder.filePath(name); }
    /// Makes the folder `name`, with a chain.pem and a key.pem for 127.0.0.1.
    void issue(const QString &name) const;
    /// `options`, serving the files of that folder.
    [[nodiscard]] HttpOptions serving(const QString &name, HttpOptions options = {}) const;
    /// Runs openssl in the folder. `arguments` are split at spaces.
    void openssl(const QString &arguments) const;

private:
    QTemporaryDir m_folder;
};

} // namespace laneway::test
