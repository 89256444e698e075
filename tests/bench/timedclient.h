#pragma once

#include "client/httpconnection.h"

namespace laneway::bench {

/// Blocking calls to a broker, each timed. Any status but a 2xx is an error.
class TimedClient
{
public:
    struct Answer {
        std::string body;
        double milliseconds = 0;

        /// The text of a member, such as {"scan", "complete"}; empty if it is null or missing. An
        /// array on the way stands for its first element.
        [[nodiscard]] std::string at(std::initializer_list<std::string_view> path) const;
    };

    explicit TimedClient(const Endpoint &endpoint) : m_connection(endpoint) {}

    Result<Answer> get(const std::string &target) { return call("GET", target, {}); }
    Result<Answer> post(const std::string &target, const std::string &body)
    {
        return call("POST", target, body);
    }

private:
    Result<Answer> call(const char *method, const std::string &target, const std::string &body);

    HttpConnection m_connection;
};

} // namespace laneway::bench
