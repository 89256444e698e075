// Files that people bring, and the exports that must come back through the same door.

#include "fuzz/fuzztarget.h"
#include "model/text.h"
#include "ops/transfer/csv.h"
#include "ops/transfer/exportwriter.h"
#include "ops/transfer/importfile.h"
#include "unit/jsongrammar.h"

namespace laneway::test {
namespace {

/// Text from a file must not be able to close the push item that it is placed in.
void checkImport(std::string_view input)
{
    const Result<ImportFile> file = ImportFile::read(input);
    if (!file)
        return;
    int line = 1;
    for (const ImportFile::Entry &entry : file->entries) {
        require(entry.line >= line);
        line = entry.line;
        require(!entry.members || isJsonText('{' + *entry.members + '}'));
    }
}

/// A payload keeps its bytes from an export to an import.
void checkRoundTrip(std::string_view payload, ExportWriter::Format format)
{
    ExportWriter writer(format, {});
    writer.add({}, {.transactionId = "=t", .payload = payload});
    const Result<ImportFile> file = ImportFile::read(writer.take());
    require(file && file->entries.size() == 1 && file->entries.front().members);
    const std::string item = '{' + *file->entries.front().members + '}';
    const Result<JsonDocument> read = JsonDocument::parse(item);
    require(read && read->root()["payload"].raw() == payload);
    require(read->root()["transactionId"].text() == "=t");
}

void check(std::string_view input)
{
    checkImport(input);
    require(csv::unguarded(csv::guarded(input)) == input);

    const std::string push = R"({"items":[{"payload":)" + std::string(input) + "}]}";
    if (!isJsonText(input) || !JsonDocument::parse(push))
        return;
    checkRoundTrip(trimmed(input), ExportWriter::Format::Ndjson);
    checkRoundTrip(trimmed(input), ExportWriter::Format::Csv);
}

std::vector<std::string> seeds()
{
    using namespace std::string_literals;
    return {
        "\xEF\xBB\xBF{\"payload\":1.10,\"partition\":7}\r\n\r\n{\"data\":{},\"id\":\"x\"}\r\n",
        "```json\n[\n {\"payload\": [1,\n2], \"payloadText\": \"[1, 2]\"},\n]\n```",
        R"({"items":[{"queue":"q","payload":"a","headers":{"a":"b"},"priority":1}]})",
        R"({"messages":[{"transactionId":"t","data":null}],"success":true})",
        "# orders\nsep=;\nPartition;Transaction ID;payload\n42;'=1;\"{\"\"a\"\":\n1}\"\n",
        "Orders\nsku\tprice\tttl_seconds\nA-1\t1,50\t60\n",
        "\xFF\xFE{\0}\0\n\0"s,
    };
}

} // namespace

const FuzzTarget importTarget{"import", check, seeds};

} // namespace laneway::test
