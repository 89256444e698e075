// Messages and dead letters as a file that is sent while it is read.

#include "api/ops/browseinput.h"
#include "api/ops/letterfilter.h"
#include "http/bodystream.h"
#include "model/jsonwriter.h"
#include "ops/browse/messagescan.h"
#include "ops/transfer/exportwriter.h"

namespace laneway {
namespace {

using Type = Parameter::Type;
using Format = ExportWriter::Format;

constexpr std::string_view messageColumns[] = {"queue", "partition", "offset", "createdAt"};
constexpr std::string_view letterColumns[] = {"id",         "queue", "group",     "partition",
                                              "offset",     "error", "createdAt", "failedAt",
                                              "deliveries", "worker"};

class MessageExport : public BodyStream
{
public:
    MessageExport(TenantAccess access, std::string filter, Format format)
        : m_access(access),
          m_query{.filterJson = std::move(filter), .limit = 10'000, .byPartition = true},
          m_writer(format, messageColumns)
    {
    }

    QCoro::Task<Result<Piece>> next() override
    {
        const std::function<void(const FoundMessage &)> take = [this](const FoundMessage &found) {
            JsonWriter json;
            const std::string facts =
                json.beginObject()
                    .field("queue", found.queue)
                    .field("partition", found.partition)
                    .field("offset", found.offset)
                    .field("createdAt", formatTime(found.createdAt, Fraction::Micros))
                    .endObject()
                    .take();
            m_writer.add(JsonDocument::parse(facts)->root(), found.message);
        };
        const MessageQuery query = m_query;
        const Result<ScanProgress> progress = co_await scanMessages(m_access, query, take);
        if (!progress)
            co_return progress.error();
        m_query.after = progress->next.value_or("");
        co_return Piece{m_writer.take(), !progress->next};
    }

private:
    TenantAccess m_access;
    MessageQuery m_query;
    ExportWriter m_writer;
};

class LetterExport : public BodyStream
{
public:
    LetterExport(TenantAccess access, std::string filter, Format format)
        : m_access(access), m_filter(std::move(filter)), m_writer(format, letterColumns)
    {
    }

    QCoro::Task<Result<Piece>> next() override
    {
        const Result<Rows> rows = co_await m_access.engine.adminPool().query(
            R"(SELECT token, facts::text, error, body FROM laneway.letter_page($1, $2::jsonb
                   || jsonb_strip_nulls(jsonb_build_object('limit', 500, 'after', $3::text))))",
            m_access.tenant, m_filter, m_after);
        if (!rows)
            co_return rows.error();
        for (const Rows::Row row : *rows) {
            const Result<SegmentReader> body = SegmentReader::open(row["body"].text());
            if (!body)
                co_return body.error();
            const std::string facts = '{' + JsonWriter().field("error", row["error"].text()).take()
                                      + ',' + std::string(row["facts"].text().substr(1));
            m_writer.add(JsonDocument::parse(facts)->root(), body->messages().front());
            m_after = row["token"].text();
        }
        co_return Piece{m_writer.take(), rows->empty()};
    }

private:
    TenantAccess m_access;
    std::string m_filter;
    std::optional<std::string> m_after;
    ExportWriter m_writer;
};

ParameterList parametersFor(bool isLetters)
{
    ParameterList parameters = isLetters ? letterFilter() : messageFilter();
    std::erase_if(parameters, [](const Parameter &given) { return given.name == "order"; });
    parameters.push_back(
        {.name = "what", .type = Type::Choice, .choices = {"messages", "deadLetters"}});
    parameters.push_back({.name = "format", .type = Type::Choice, .choices = {"ndjson", "csv"}});
    if (isLetters)
        parameters.push_back({.name = "bin", .type = Type::Flag});
    return parameters;
}

/// Only what is safe in a header and on every file system is kept of the queue's name.
std::string fileName(std::string_view queue, bool isLetters, Format format)
{
    std::string name(queue.substr(0, 80));
    const auto isOdd = [](unsigned char letter) {
        return letter > 127 || (std::isalnum(letter) == 0 && letter != '-' && letter != '.');
    };
    std::ranges::replace_if(name, isOdd, '_');
    return name + (name.empty() ? "" : "-") + (isLetters ? "dead-letters" : "messages")
           + (format == Format::Csv ? ".csv" : ".ndjson");
}

QCoro::Task<Result<Reply>> exportFile(const Call &call)
{
    const bool isLetters = call.request.parameter("what") == "deadLetters";
    const Format format = call.request.parameter("format") == "csv" ? Format::Csv : Format::Ndjson;
    const Result<std::string> query = readQuery(call, parametersFor(isLetters));
    if (!query)
        co_return query.error();

    // Oldest first, so that an import of the file keeps the order.
    std::string filter =
        R"({"order":"asc")" + std::string(query->size() > 2 ? "," : "") + query->substr(1);
    const TenantAccess access{call.engine, call.tenant};
    std::shared_ptr<BodyStream> stream;
    if (isLetters)
        stream = std::make_shared<LetterExport>(access, std::move(filter), format);
    else
        stream = std::make_shared<MessageExport>(access, std::move(filter), format);

    // The first piece comes before the status, so that a wrong filter gets its error.
    Result<BodyStream::Piece> first = co_await stream->next();
    if (!first)
        co_return first.error();
    const std::string name =
        fileName(call.request.parameter("queue").value_or(""), isLetters, format);
    Reply reply{.body = std::move(first->bytes),
                .contentType =
                    format == Format::Csv ? "text/csv; charset=utf-8" : "application/x-ndjson",
                .rest = first->isLast ? nullptr : stream};
    reply.headers.emplace_back("Content-Disposition", "attachment; filename=\"" + name + '"');
    reply.headers.emplace_back("X-Content-Type-Options", "nosniff");
    co_return reply;
}

} // namespace

void addExportRoutes(Routes &routes)
{
    routes.push_back({"GET", "/api/v1/ops/export", Access::ReadOnly, exportFile});
}

} // namespace laneway
