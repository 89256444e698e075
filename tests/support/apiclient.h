#pragma once

#include "support/failure.h"
#include "support/httpconnection.h"
#include "support/wire.h"

#include <atomic>

namespace laneway::test {

/// Calls one broker, on a new connection each time, from any thread.
///
/// A path that starts with "/" is used as it stands; any other is under "/api/v1/". A `query` is
/// written as on the wire: "batch=10&consumerGroup=g".
class ApiClient
{
public:
    [[nodiscard]] int port() const { return m_port; }

    // These return whatever the broker says.

    Response call(const QByteArray &method, const QString &path, const QByteArray &body = {}) const;
    Response get(const QString &path) const { return call("GET", path); }
    Response post(const QString &path, const Json &body) const;
    Response remove(const QString &path) const { return call("DELETE", path); }
    /// Sends a request and leaves its reply to be received, or hung up on.
    [[nodiscard]] HttpConnection begin(const QByteArray &method, const QString &path,
                                       const QByteArray &body = {}) const;

    // These fail the test unless the broker answers with the route's success status.

    Json getJson(const QString &path, Caller caller = Caller::current()) const;
    Json postJson(const QString &path, const Json &body, Caller caller = Caller::current()) const;

    Json push(const Json &items, Caller caller = Caller::current()) const;
    Json push(const QString &queue, const QString &partition, const QString &ids,
              Caller caller = Caller::current()) const;

    Popped pop(const QString &queue, const QString &query = {},
               Caller caller = Caller::current()) const;
    Popped popPartition(const QString &queue, const QString &partition, const QString &query = {},
                        Caller caller = Caller::current()) const;
    Popped discover(const QString &query, Caller caller = Caller::current()) const;
    /// Begins a GET of a pop that waits, and returns once the broker has parked it.
    [[nodiscard]] HttpConnection park(const QString &path, Caller caller = Caller::current()) const;
    [[nodiscard]] int waitingPops() const;
    /// Pops with autoAck until nothing is left, and gives the ids in order of delivery.
    QString drain(const QString &queue, const QString &query = {},
                  Caller caller = Caller::current()) const;

    /// Returns the one result.
    Json ack(const Json &item, Caller caller = Caller::current()) const;
    /// The group is that of the first item.
    Json ackBatch(const Json &items, Caller caller = Caller::current()) const;
    /// Completes every message, and fails the test if any is refused.
    void ackAll(const Popped &popped, Caller caller = Caller::current()) const;
    Json extend(const QString &leaseId, int seconds, Caller caller = Caller::current()) const;

    Json transact(const Json &operations, const Json &requiredLeases = {},
                  Caller caller = Caller::current()) const;
    Json configure(const QString &queue, const Json &options,
                   Caller caller = Caller::current()) const;
    /// A queue's dead letters, newest first.
    Json deadLetters(const QString &queue, Caller caller = Caller::current()) const;

protected:
    void setPort(int port) { m_port = port; }

private:
    std::atomic<int> m_port = 0;
};

/// Reads the reply to a pop; fails the test unless it is a 200 with messages or a 204.
Popped toPopped(const Response &response, Caller caller = Caller::current());

} // namespace laneway::test
