#include "api/admin/adminreply.h"
#include "api/ops/letterfilter.h"
#include "model/text.h"
#include "ops/browse/messagejson.h"
#include "store/keyring.h"

namespace laneway {
namespace {

using Type = Parameter::Type;

constexpr std::size_t rowErrorBytes = 1000;

ParameterList pageParameters(std::string_view sort)
{
    ParameterList own = letterFilter();
    std::erase_if(own, [](const Parameter &each) { return each.name == "q"; });
    own.push_back({.name = "bin", .type = Type::Flag});
    return paged(std::move(own), {sort});
}

QCoro::Task<Result<Rows>> queryLetters(const Call &call, const char *sql,
                                       const ParameterList &parameters)
{
    const Result<std::string> query = readQuery(call, parameters);
    if (!query)
        co_return query.error();
    co_return co_await call.engine.adminPool().query(sql, call.tenant, *query);
}

enum class Detail { Brief, Full };

/// A letter whose message is damaged is still shown, so that it can be found and discarded.
void writeLetter(JsonWriter &json, const Rows::Row &row, Detail detail)
{
    writeMembers(json, minified(row["facts"].text()));
    const std::string_view error = row["error"].text();
    json.field("error", clipped(error, detail == Detail::Full ? error.size() : rowErrorBytes));

    const Result<SegmentReader> reader = SegmentReader::open(row["body"].text());
    const bool isDamaged = !reader || reader->messages().empty();
    const Message message = isDamaged ? Message() : reader->messages().front();
    if (!reader && isMissingKey(reader.error()))
        json.field("unreadable", reader.error().message);
    else if (isDamaged)
        json.field("damaged", true);
    writeBrief(json, message);
    if (detail == Detail::Full) {
        writeContent(json, message, row["pushed_at"].time());
        writeMembers(json, minified(row["details"].text()));
    }
}

QCoro::Task<Result<Reply>> getCauses(const Call &call)
{
    static const ParameterList parameters = pageParameters("count");
    return answerQuery(call, "SELECT laneway.list_causes($1, $2::jsonb)", parameters);
}

QCoro::Task<Result<Reply>> getLetters(const Call &call)
{
    static const ParameterList parameters = pageParameters("failedAt");
    const Result<Rows> rows = co_await queryLetters(
        call, "SELECT * FROM laneway.list_letters($1, $2::jsonb)", parameters);
    if (!rows)
        co_return rows.error();

    JsonWriter json;
    json.beginObject().key("items").beginArray();
    for (const Rows::Row row : *rows) {
        if (row["facts"].isNull())
            break;
        writeLetter(json.beginObject(), row, Detail::Brief);
        json.endObject();
    }
    const Rows::Row last = (*rows)[rows->size() - 1];
    json.endArray().field("next", last["token"].isNull() ? std::nullopt
                                                         : std::optional(last["token"].text()));
    writeMembers(json, minified(last["totals"].text()));
    co_return finishReply(json);
}

QCoro::Task<Result<Reply>> getLetter(const Call &call)
{
    static const ParameterList parameters{{.name = "id", .type = Type::Id, .isRequired = true}};
    const Result<Rows> rows = co_await queryLetters(
        call, "SELECT * FROM laneway.describe_letter($1, $2::jsonb)", parameters);
    if (!rows)
        co_return rows.error();
    JsonWriter json;
    writeLetter(json.beginObject(), (*rows)[0], Detail::Full);
    co_return finishReply(json);
}

} // namespace

const ParameterList &letterFilter()
{
    static const ParameterList parameters{
        {.name = "queue"},
        {.name = "group"},
        {.name = "partition"},
        {.name = "cause", .type = Type::Text},
        {.name = "q", .type = Type::Text},
        {.name = "from", .type = Type::Time},
        {.name = "to", .type = Type::Time},
        {.name = "ids", .type = Type::IdList},
    };
    return parameters;
}

void addLetterRoutes(Routes &routes)
{
    routes.push_back({"GET", "/api/v1/ops/causes", Access::ReadOnly, getCauses});
    routes.push_back({"GET", "/api/v1/ops/dead-letters", Access::ReadOnly, getLetters});
    routes.push_back({"GET", "/api/v1/ops/dead-letter", Access::ReadOnly, getLetter});
}

} // namespace laneway
