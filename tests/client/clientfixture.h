#pragma once

#include "cli/fakeserver.h"
#include "laneway/laneway.h"
#include "support/cellfixture.h"
#include "support/waiting.h"

#include <mutex>

namespace laneway::test {

namespace lw = laneway::client;
using Kind = lw::Error::Kind;

/// Lines that any thread may add to.
class Notes
{
public:
    void add(const std::string &line);
    [[nodiscard]] QStringList lines() const;
    [[nodiscard]] QString joined() const { return lines().join(' '); }
    [[nodiscard]] bool await(int count) const;
    /// Adds each error's text.
    lw::ErrorHandler handler();

private:
    mutable std::mutex m_mutex;
    QStringList m_lines;
};

/// Runs `task` on another thread, while this one serves its FakeServers. Throws what it throws.
void whileServing(const std::function<void()> &task);

/// What `task` throws, if that is an Error of this kind; otherwise fails the test.
QString thrown(Kind kind, const std::function<void()> &task, Caller caller = Caller::current());

std::string urlOf(const ApiClient &broker);
/// Has `broker` answer a request that a FakeServer received.
FakeServer::Answer relayed(const ApiClient &broker, const QByteArray &request);

class ClientFixture : public CellFixture
{
    Q_OBJECT

protected:
    [[nodiscard]] lw::Client connect() const { return lw::Client(urlOf(a)); }
    [[nodiscard]] std::string name() const { return queue.toStdString(); }
    /// Pushes JSON texts, which are given apart by spaces, in one commit.
    void pushAll(const QString &payloads, const std::string &partition = "p") const;
    /// Takes what is in a queue, and gives the payloads in order of delivery.
    [[nodiscard]] QStringList takeAll(const std::string &from) const;
};

} // namespace laneway::test
