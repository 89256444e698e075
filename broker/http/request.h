#pragma once

#include <QCoroTask>

#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace laneway {

using NamedValues = std::vector<std::pair<std::string, std::string>>;

/// One complete HTTP request. It owns its data, so it may outlive its connection.
struct Request {
    /// Upper case. A HEAD request says "HEAD"; the adapter drops the body of its reply.
    std::string method;
    /// The path split at its slashes, each part then percent-decoded once: "/a%2Fb/c" gives
    /// {"a/b", "c"}, "/" gives {""}. A '%' that starts no escape stands for itself.
    std::vector<std::string> path;
    /// The form-decoded query. Neither it nor the path is known to be valid UTF-8.
    NamedValues query;
    /// Names are in lower case. Those that frame the message or steer the connection are left out.
    NamedValues headers;
    std::string body;
    std::string peerAddress;
    /// Stop is requested, on the connection's thread, when the client hangs up.
    std::stop_token hangUp;
    /// Finishes when the server has room for a reply of that many bytes, or the client hangs up.
    /// Only for the running handler, on the connection's thread.
    std::function<QCoro::Task<>(std::size_t)> awaitRoom;

    /// The last query parameter of that name.
    [[nodiscard]] std::optional<std::string_view> parameter(std::string_view name) const;
    /// The last header of that lower-case name.
    [[nodiscard]] std::optional<std::string_view> header(std::string_view name) const;
};

} // namespace laneway
