#pragma once

#include "client/httpconnection.h"
#include "model/json.h"
#include "model/timestamp.h"

namespace laneway::demo {

/// A JSON text with its index. Text that is not JSON reads as a missing value.
class Parsed
{
public:
    explicit Parsed(std::string text);

    JsonValue operator[](std::string_view member) const { return root()[member]; }
    [[nodiscard]] JsonValue root() const { return m_document ? m_document->root() : JsonValue(); }

private:
    /// Behind a pointer, so that a move keeps the index valid.
    std::unique_ptr<std::string> m_text;
    Result<JsonDocument> m_document;
};

/// The shop's one connection to the broker.
class Session
{
public:
    explicit Session(Endpoint broker) : m_connection(std::move(broker)) {}

    /// The reply, or nothing after a failure, which is logged. What is not found is no failure.
    QCoro::Task<std::optional<Parsed>> get(std::string target);
    QCoro::Task<std::optional<Parsed>> post(std::string target, std::string body);

private:
    QCoro::Task<std::optional<Parsed>> send(const char *method, std::string target,
                                            std::string body);

    HttpConnection m_connection;
    Instant m_quietUntil;
};

} // namespace laneway::demo
