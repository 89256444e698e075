#pragma once

#include "gateway/options.h"

namespace laneway::gateway {

/// A request for a cluster's cell. What it refers to must outlive the task that sends it.
struct Errand {
    const Cluster &cluster;
    std::string_view caller;
    std::string_view role;
    bool isOperator = false;

    std::string_view method = "GET";
    /// An encoded path and query.
    std::string target;
    /// Further header lines, each with its line break.
    std::string headerLines;
    std::string_view body;
    std::chrono::milliseconds timeout;

    /// It changes nothing, so another broker may be asked although the first may have got it.
    bool isRepeatable = false;
    /// A stop of either closes the connection. The first is requested on the errand's thread.
    std::stop_token hangUp;
    std::stop_token shutdown;
    /// Told the size of each later piece of a streamed reply.
    std::function<void(std::size_t)> onPiece;
};

/// Percent-encodes what would otherwise mean something in a path, a query or a header.
void appendEncoded(std::string &out, std::string_view text);

/// Sends it to a broker that has proved that it keeps tenants apart, over connections that the
/// calling thread keeps. It fails as Unavailable if no broker got it, as InDoubt if one may have,
/// and as Contended if that one did not answer in time.
QCoro::Task<Result<Reply>> sendToCell(const Errand &errand, const GatewayOptions &options);

} // namespace laneway::gateway
