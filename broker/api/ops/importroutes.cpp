// Uploading a file of messages, and the action that pushes them.

#include "api/admin/adminreply.h"
#include "api/messages/pushitems.h"
#include "api/ops/action.h"
#include "ops/transfer/importfile.h"
#include "store/segmentcipher.h"

namespace laneway {
namespace {

using Type = Parameter::Type;

constexpr std::size_t listedErrors = 100;
constexpr std::size_t batchMessages = 2000;
constexpr std::size_t batchBytes = std::size_t(4) << 20;

struct LineError {
    int line = 0;
    std::string text;
};

/// Checks a file's entries as a push would, and stores the good ones a batch at a time.
class Upload
{
public:
    Upload(const Call &call, std::string_view queue, const ImportFile &file)
        : m_call(call), m_queueMember(JsonWriter().field("queue", queue).take()), m_file(file)
    {
    }

    QCoro::Task<Result<>> store()
    {
        while (m_next < m_file.entries.size()) {
            const Result<> stored = co_await storeBatch();
            if (!stored)
                co_return stored.error();
        }
        co_return Done{};
    }

    const Uuid id = mintId();
    std::int64_t messages = 0;
    std::int64_t errorCount = 0;
    std::vector<LineError> errors;
    bool encrypts = false;

private:
    void refuse(int line, std::string_view text)
    {
        constexpr std::string_view prefix = "bad body: ";
        ++errorCount;
        if (errors.size() < listedErrors)
            errors.push_back(
                {line, std::string(text.substr(text.starts_with(prefix) ? prefix.size() : 0))});
    }

    QCoro::Task<Result<>> storeBatch()
    {
        // The items point into both.
        std::deque<std::string> texts;
        std::deque<Result<JsonDocument>> documents;
        PushItems items(PushItems::Dialect::Push, m_call.subject);
        for (std::size_t bytes = 0; m_next < m_file.entries.size() && texts.size() < batchMessages
                                    && bytes < batchBytes;) {
            const ImportFile::Entry &entry = m_file.entries[m_next++];
            if (!entry.members) {
                refuse(entry.line, entry.members.error().message);
                continue;
            }
            const std::string &text = texts.emplace_back(
                '{' + m_queueMember + (entry.members->empty() ? "" : ",") + *entry.members + '}');
            bytes += text.size();
            const Result<JsonDocument> &document =
                documents.emplace_back(JsonDocument::parse(text));
            Input input;
            if (document) {
                Fields fields(input, document->root());
                items.read(fields);
            }
            if (!document || !input)
                refuse(entry.line, document ? input.error().message : document.error().message);
        }
        const Result<> named = co_await items.applyContentIds(m_call);
        if (!named)
            co_return named.error();

        Records rows;
        for (const PushItems::Item &item : items.items()) {
            Message message = item.message;
            SegmentPtr whole;
            if (encrypts) {
                SegmentWriter writer;
                writer.add(message, item.hash);
                whole = writer.finish().front();
                if (const Result<> done = encrypt(whole, item.queue); !done)
                    co_return done.error();
                message.payload = whole->body;
                message.traceId = message.envelope = "";
            }
            rows.add(id, messages++, items.address(item.push).second, message.transactionId,
                     Bytes{item.hash.view()}, message.traceId, Bytes{message.envelope},
                     Bytes{message.payload});
        }
        const Result<Rows> stored =
            co_await m_call.engine.adminPool().query("INSERT INTO laneway.import_messages SELECT * "
                                                     "FROM unnest($1::laneway.import_messages[])",
                                                     rows);
        if (!stored)
            co_return stored.error().beforeWriting();
        co_return Done{};
    }

    const Call &m_call;
    std::string m_queueMember;
    const ImportFile &m_file;
    std::size_t m_next = 0;
};

QCoro::Task<Result<Reply>> upload(const Call &call)
{
    static const ParameterList parameters{{.name = "queue", .isRequired = true},
                                          {.name = "name", .type = Type::Text, .highest = 512}};
    const Result<std::string> query = readQuery(call, parameters);
    if (!query)
        co_return query.error();
    const Result<ImportFile> file = ImportFile::read(call.request.body);
    if (!file)
        co_return file.error();

    Pool &pool = call.engine.adminPool();
    const std::string queue(call.request.parameter("queue").value_or(""));
    const std::shared_ptr<const KeyRing> ring = KeyRing::installed();
    std::optional<std::string> keyId;
    if (ring->canEncrypt())
        keyId = ring->ids().front();
    Upload upload(call, queue, *file);
    const Result<Rows> begun = co_await pool.query(
        R"(INSERT INTO laneway.imports (id, tenant, queue, file_name, reading, key_id)
           VALUES ($1, $2, $3::json ->> 'queue', $3::json ->> 'name', $4,
                   CASE WHEN laneway.is_flagged($2, $3::json ->> 'queue') THEN $5 END)
           RETURNING key_id IS NOT NULL OR laneway.is_flagged(tenant, queue))",
        upload.id, call.tenant, *query, file->reading, keyId);
    if (!begun)
        co_return begun.error().beforeWriting();
    upload.encrypts = (*begun)[0][0].boolean();
    const Result<> stored = co_await upload.store();
    if (!stored)
        co_return stored.error();

    std::optional<std::string> firstError;
    if (!upload.errors.empty()) {
        firstError = "Line " + std::to_string(upload.errors[0].line) + ": " + upload.errors[0].text;
        std::erase(*firstError, '\0');
    }
    const Result<Rows> ended =
        co_await pool.query("UPDATE laneway.imports SET messages = $2, error_count = $3, "
                            "first_error = $4 WHERE id = $1",
                            upload.id, upload.messages, upload.errorCount, firstError);
    if (!ended)
        co_return ended.error().beforeWriting();

    JsonWriter json;
    json.beginObject()
        .field("importId", upload.id)
        .field("format", file->format)
        .field("reading", file->reading)
        .field("messages", upload.messages)
        .field("errorCount", upload.errorCount)
        .key("errors")
        .beginArray();
    for (const LineError &error : upload.errors)
        json.beginObject().field("line", error.line).field("error", error.text).endObject();
    co_return finishReply(json.endArray());
}

} // namespace

void addImportRoutes(Routes &routes)
{
    routes.push_back({"POST", "/api/v1/ops/imports", Access::Admin, upload});
}

void addImportActions(Actions &actions)
{
    actions.push_back({"import",
                       {{.name = "queue", .isRequired = true},
                        {.name = "importId", .type = Type::Id, .isRequired = true},
                        {.name = "newIds", .type = Type::Flag},
                        {.name = "skipBadLines", .type = Type::Flag}}});
}

} // namespace laneway
