#pragma once

#include "http/reply.h"
#include "model/jsonwriter.h"
#include "ops/report.h"
#include "ops/storedmessage.h"

namespace laneway {

/// A 200 whose body is the report.
QCoro::Task<Result<Reply>> replyWith(Report report);

/// Closes the object that `json` holds and makes it a reply's body.
[[nodiscard]] Reply finishReply(JsonWriter &json, int status = 200);

/// Adds the members of a compact JSON object, which has at least one, to the open object.
void writeMembers(JsonWriter &json, std::string_view objectJson);

/// Adds a message's transaction id, data, envelope and facts to the open object.
void writeMessage(JsonWriter &json, const StoredMessage &message);

/// Adds `total`, `pagination` and `truncated` to the open object.
void writePaging(JsonWriter &json, const Paging &paging, std::int64_t total, std::size_t count,
                 bool isTruncated);

/// Opens an object with the page's items under `key`, and its paging. `writeItem` adds the members
/// of one item.
template <typename Item, typename WriteItem>
[[nodiscard]] JsonWriter beginPage(std::string_view key, const Page<Item> &page,
                                   const Paging &paging, WriteItem writeItem)
{
    JsonWriter json;
    json.beginObject().key(key).beginArray();
    for (const Item &item : page.items) {
        writeItem(json.beginObject(), item);
        json.endObject();
    }
    writePaging(json.endArray(), paging, page.total, page.items.size(), page.isTruncated);
    return json;
}

} // namespace laneway
