#pragma once

#include "shell.h"
#include "support/cellfixture.h"

namespace laneway::test {

/// A cell, and a shell in which lanectl talks to its broker `a` and $Q is the test's queue.
class ShellFixture : public CellFixture
{
protected:
    Shell &shell()
    {
        m_shell.set("LANEWAY_SERVER", QString("http://127.0.0.1:%1").arg(a.port()));
        m_shell.set("Q", queue);
        return m_shell;
    }

    Ran sh(const QString &script) { return shell()(script); }

    /// What `group` has still to read, which this consumes.
    [[nodiscard]] QString unread(const QString &group) const
    {
        return a.drain(queue, "subscriptionMode=all&consumerGroup=" + group);
    }

private:
    Shell m_shell;
};

} // namespace laneway::test
