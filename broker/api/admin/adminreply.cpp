#include "api/admin/adminreply.h"

namespace laneway {

QCoro::Task<Result<Reply>> replyWith(Report report)
{
    Result<std::string> body = co_await report;
    if (!body)
        co_return body.error();
    co_return Reply::json(std::move(*body));
}

Reply finishReply(JsonWriter &json, int status)
{
    return Reply::json(json.endObject().take(), status);
}

void writeMembers(JsonWriter &json, std::string_view objectJson)
{
    json.value(RawJson{objectJson.substr(1, objectJson.size() - 2)});
}

void writeMessage(JsonWriter &json, const StoredMessage &message)
{
    json.field("transactionId", message.transactionId)
        .field("data", RawJson{message.payload})
        .field("traceId", message.traceId)
        .field("producerSub", message.producerSub);
    if (!message.envelope.empty())
        writeMembers(json, message.envelope);
    writeMembers(json, message.factsJson);
}

void writePaging(JsonWriter &json, const Paging &paging, std::int64_t total, std::size_t count,
                 bool isTruncated)
{
    json.field("total", total).key("pagination").beginObject();
    json.field("limit", paging.limit).field("offset", paging.offset).endObject();
    json.field("truncated", isTruncated);
    if (isTruncated) {
        json.field("note", "This page stops at " + std::to_string(pageBytes >> 20)
                               + " MiB of content. The rest begins at offset "
                               + std::to_string(paging.offset + std::int64_t(count)) + ".");
    }
}

} // namespace laneway
