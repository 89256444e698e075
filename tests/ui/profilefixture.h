#pragma once

#include "ui/consolefixture.h"

namespace laneway::test {

/// The base of suites about saved cells. Its broker wants tokens.
class ProfileFixture : public ConsoleFixture
{
protected:
    [[nodiscard]] Environment environment() const override;

    /// An admin's token that expires that many seconds from now.
    [[nodiscard]] static QString token(int seconds = 3600, const QString &role = "admin");
    /// Fills in the form and saves it. A field of `more` that has no text is clicked.
    bool add(const QString &name, const QString &addresses, const QMap<QString, QString> &more = {},
             Caller caller = Caller::current());
    bool switchTo(const QString &name, Caller caller = Caller::current());
    /// Whether any file under the test's configuration and data homes has these bytes.
    [[nodiscard]] static bool isOnDisk(const QString &text);
};

} // namespace laneway::test
