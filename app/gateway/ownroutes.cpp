#include "gateway/ownroutes.h"

#include "gateway/log.h"
#include "model/jsonwriter.h"
#include "store/schema.h"

namespace laneway::gateway {

Q_LOGGING_CATEGORY(logGateway, "laneway.gateway", QtInfoMsg)

Reply refusal(int status, std::string_view code, std::string_view message)
{
    JsonWriter json;
    json.beginObject().field("error", message).field("code", code).endObject();
    Reply reply = Reply::json(json.take(), status);
    if (status == 401)
        reply.headers.emplace_back("WWW-Authenticate", "Bearer");
    return reply;
}

Reply refusal(const Error &error)
{
    switch (error.kind) {
    case Error::Kind::Invalid:
        return refusal(400, "invalid_request", error.message);
    case Error::Kind::Forbidden:
        return refusal(403, "forbidden", error.message);
    case Error::Kind::NotFound:
        return refusal(404, "not_found", error.message);
    case Error::Kind::Conflict:
        return refusal(409, "conflict", error.message);
    default:
        qCWarning(logGateway, "The gateway's database failed: %s", error.message.c_str());
        return refusal(502, "bad_gateway", "the gateway cannot use its database");
    }
}

QCoro::Task<Result<>> prepareGatewaySchema(Connection &connection, bool mayChange)
{
    return prepareSchema(connection, mayChange, {"laneway_gateway", ":/sql/gateway/", "gateway"});
}

} // namespace laneway::gateway
