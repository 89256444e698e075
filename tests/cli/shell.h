#pragma once

#include <QProcessEnvironment>
#include <QTemporaryDir>
#include <QTest>

namespace laneway::test {

struct Ran {
    /// -1 after a signal or if it does not exit.
    int exitCode = -1;
    QByteArray output;
    QByteArray errors;
};

/// Runs scripts as a user would, with lanectl on the path, in a home of their own. They inherit no
/// setting and reach no keychain. Waiting for one runs the event loop.
class Shell
{
public:
    Shell();

    void set(const QString &name, const QString &value) { m_variables.insert(name, value); }
    void write(const QString &name, const QByteArray &bytes) const;

    Ran operator()(const QString &script) const;
    /// With a terminal for all three streams, at which `typed` is entered.
    [[nodiscard]] Ran atTerminal(const QString &script, const QByteArray &typed = {}) const;

private:
    QTemporaryDir m_home;
    QProcessEnvironment m_variables;
};

} // namespace laneway::test

/// Verifies that a script succeeded, and printed exactly this.
#define VERIFY_PRINTS(ran, expected)                                                               \
    do {                                                                                           \
        const laneway::test::Ran ran_ = (ran);                                                     \
        QVERIFY2(ran_.exitCode == 0, ran_.errors + ran_.output);                                   \
        QCOMPARE(ran_.output, QString(expected).toUtf8());                                         \
    } while (false)

/// Verifies a script's exit code, and that one of its two streams holds `part`.
#define VERIFY_ENDS(ran, code, part)                                                               \
    do {                                                                                           \
        const laneway::test::Ran ran_ = (ran);                                                     \
        const QByteArray said_ = ran_.errors + ran_.output;                                        \
        QVERIFY2(ran_.exitCode == (code) && said_.contains(QString(part).toUtf8()),                \
                 QByteArray::number(ran_.exitCode) + ": " + said_.left(2000));                     \
    } while (false)
