#pragma once

#include "cli/document.h"

#include <chrono>
#include <functional>

namespace laneway {
class CellClient;
struct CellAddress;
} // namespace laneway

namespace laneway::cli {

/// Calls a cell's brokers and waits for the reply. A refusal, an outage or an interrupt stops the
/// command.
class Cell
{
public:
    struct Request {
        std::string method = "GET";
        /// Under /api/v1/, unless it starts with a slash.
        std::string target;
        std::string body;
        std::chrono::milliseconds patience = std::chrono::seconds(60);
        /// If set, takes the reply's bytes as they arrive, and they need not be JSON.
        std::function<void(std::string_view)> sink;
    };

    Cell(const CellAddress &address, bool isInsecure);
    ~Cell();

    /// The reply is missing if it has no body.
    Document send(const Request &request);
    Document get(const std::string &path, const Fields &query = {});
    Document post(const std::string &path, const Fields &body);

    /// Hands over the items of a list of the operations API, page after page, and at most `limit`
    /// unless that is 0. False if there may be more.
    bool forEach(const std::string &path, Fields query, std::int64_t limit,
                 const std::function<void(const Document &)> &take);

    [[nodiscard]] std::string url() const;

private:
    std::unique_ptr<CellClient> m_client;
};

/// Rests between two polls. An interrupt stops the command.
void rest(std::chrono::milliseconds duration);

} // namespace laneway::cli
