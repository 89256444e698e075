#pragma once

#include "laneway/client.h"
#include "model/json.h"

#include <atomic>
#include <stop_token>

namespace laneway::client::detail {

class Connections;

/// What sending a request a second time would do.
enum class Repeat {
    Harmless,  ///< It changes nothing that matters.
    Detected,  ///< The broker refuses the second, or does nothing.
    Forbidden, ///< It could take effect twice.
};

struct Request {
    std::string target;
    /// A request without one is a GET.
    std::string body{};
    Repeat repeat = Repeat::Harmless;
    /// Added to the timeout, for a request that the broker holds.
    Duration wait{};
    /// In place of the client's timeout and its time for retries.
    std::optional<Duration> patience{};
    /// Ends the retries.
    std::stop_token stop{};
};

/// A successful reply.
class Reply
{
public:
    Reply(std::string body, bool wasRepeated);
    Reply(const Reply &) = delete;

    /// Null if there is no body.
    [[nodiscard]] JsonValue root() const { return m_document.root(); }
    JsonValue operator[](std::string_view name) const { return root()[name]; }
    /// Whether an earlier attempt may have taken effect.
    [[nodiscard]] bool wasRepeated() const { return m_wasRepeated; }

private:
    std::string m_body;
    JsonDocument m_document;
    bool m_wasRepeated;
};

/// The pauses between tries: they double up to two seconds, less a random part.
class Backoff
{
public:
    Duration next();

private:
    Duration m_ceiling{100};
};

/// Returns false at once when `stop` is requested.
bool pause(Duration time, const std::stop_token &stop);

/// Gets a request answered by some broker of the cell, with failover, backoff and `Retry-After`.
class Transport
{
public:
    explicit Transport(ClientOptions options);
    ~Transport();

    /// Throws unless the reply is a 2xx.
    Reply call(const Request &request);

    [[nodiscard]] Duration retryFor() const { return m_options.retryFor; }

private:
    [[nodiscard]] std::string token() const;

    ClientOptions m_options;
    std::vector<std::unique_ptr<Connections>> m_brokers;
    std::atomic<std::size_t> m_current = 0;
};

} // namespace laneway::client::detail
