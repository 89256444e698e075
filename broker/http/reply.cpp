#include "http/reply.h"

#include "model/jsonwriter.h"

namespace laneway {
namespace {

int statusOf(Error::Kind kind)
{
    switch (kind) {
    case Error::Kind::Invalid:
        return 400;
    case Error::Kind::Forbidden:
        return 403;
    case Error::Kind::NotFound:
        return 404;
    case Error::Kind::Conflict:
        return 409;
    case Error::Kind::Internal:
        return 500;
    case Error::Kind::Unavailable:
    case Error::Kind::InDoubt:
    case Error::Kind::Contended:
        break;
    }
    return 503;
}

} // namespace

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
    Reply reply = failure(statusOf(error.kind), error.message);
    if (error.details.starts_with('{') && error.details != "{}") {
        reply.body.back() = ',';
        reply.body.append(minified(error.details), 1);
    }
    if (reply.status == 503)
        reply.headers.emplace_back("Retry-After", "1");
    return reply;
}

} // namespace laneway
