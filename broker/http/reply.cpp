#include "http/reply.h"

#include "model/jsonwriter.h"

namespace laneway {

Reply Reply::json(std::string text, int status)
{
    return {.status = status, .body = std::move(text)};
}

Reply Reply::noContent()
{
    return {.status = 204, .contentType = {}};
}

Reply Reply::failure(int status, std::string_view message)
{
    JsonWriter writer;
    writer.beginObject().field("error", message).endObject();
    return json(writer.take(), status);
}

Reply Reply::failure(const Error &error)
{
    switch (error.kind) {
    case Error::Kind::Invalid:
        return failure(400, error.message);
    case Error::Kind::NotFound:
        return failure(404, error.message);
    case Error::Kind::Internal:
        return failure(500, error.message);
    case Error::Kind::Unavailable:
    case Error::Kind::InDoubt:
    case Error::Kind::Contended:
        break;
    }
    Reply reply = failure(503, error.message);
    reply.headers.emplace_back("Retry-After", "1");
    return reply;
}

} // namespace laneway
