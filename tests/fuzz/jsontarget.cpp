// The JSON scanner against an independent grammar, and the readers of what it accepts.

#include "fuzz/fuzztarget.h"
#include "model/envelope.h"
#include "model/json.h"
#include "model/jsonwriter.h"
#include "model/limits.h"
#include "model/messagefilter.h"
#include "model/names.h"
#include "model/origin.h"
#include "model/queueoptions.h"
#include "model/text.h"
#include "unit/jsongrammar.h"

#include <algorithm>
#include <tuple>

namespace laneway::test {
namespace {

void checkString(std::string_view text)
{
    require(isUtf8(text) && isUtf8(errorSignature(text)) && isUtf8(clipped(text, 5)));
    const std::string written = JsonWriter().value(text).take();
    const Result<JsonDocument> read = JsonDocument::parse(written);
    require(read && read->root().text() == text);
}

void walk(JsonValue value)
{
    if (value.isString())
        checkString(value.text());
    if (const std::optional<std::int64_t> integer = value.toInteger())
        require(value.toDouble().has_value());
    std::size_t count = 0;
    for (const JsonValue inner : value) {
        ++count;
        if (value.isObject())
            require(!value[inner.name()].isMissing());
        if (!inner.isArray() && !inner.isObject())
            require(isJsonText(inner.raw()));
        walk(inner);
    }
    require(count == value.size());
}

void checkReaders(JsonValue root)
{
    if (const Result<QueueChange> change = QueueChange::parse(root)) {
        const std::string stored = QueueOptions::fromJson(change->optionsJson).toJson();
        require(isJsonText(stored) && QueueOptions::fromJson(stored).toJson() == stored);
    }
    if (const Result<MessageFilter> filter = MessageFilter::parse(root);
        filter && filter->headersJson) {
        const Result<HeaderFilter> stored = HeaderFilter::parse(*filter->headersJson);
        require(bool(stored));
        std::ignore = stored->matches(*filter->headersJson);
    }
    std::ignore = Envelope::read(root.raw());
    std::ignore = Origin::read(root.raw());
}

void check(std::string_view input)
{
    require(isJsonText(JsonWriter().value(input).take()));

    const Result<JsonDocument> document = JsonDocument::parse(input);
    const std::string_view text = input.substr(input.starts_with(byteOrderMark) ? 3 : 0);
    const bool mayBeTooDeep =
        std::ranges::count_if(text, [](char c) { return c == '[' || c == '{'; })
        > laneway::limits::jsonNesting;
    if (!document) {
        require(isUtf8(document.error().message));
        require(mayBeTooDeep || !isJsonText(text));
        return;
    }
    require(isJsonText(text) && isJsonText(minified(text)));
    require(document->root().raw() == trimmed(text));
    walk(document->root());
    checkReaders(document->root());
}

std::vector<std::string> seeds()
{
    return {
        R"({"items":[{"queue":"q","payload":{"a":[1.10,1e400,-0,true,null]},"partition":"é"}]})",
        "\xEF\xBB\xBF [\"\\ud83d\\ude00\\ud83d\\u0000\\n\", 9223372036854775808, 3e2, false]",
        R"({"queue":"q","mode":"merge","options":{"leaseTime":5,"retryLimit":2,"ttl":1}})",
        R"({"headers":{"a":"b","c":{"prefix":"d"},"e":{"oneOf":["f"]}},"partition":"eu-*\\?"})",
        R"({"priority":3,"ttlSeconds":9,"redrives":1,"origin":{"action":"move","offset":1}})",
    };
}

} // namespace

const FuzzTarget jsonTarget{"json", check, seeds};

} // namespace laneway::test
