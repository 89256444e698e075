// Commands that move messages to and from files.

#include "cli/input.h"
#include "cli/interrupt.h"
#include "cli/reads.h"
#include "cli/writes.h"

#include <QSaveFile>

namespace laneway::cli {
namespace {

constexpr std::chrono::minutes patience(10);

void exportToFile(Invocation &call, const std::string &target)
{
    const std::string path = call.text("file");
    // An export that fails leaves no part of a file, and an older file as it was.
    QSaveFile file(QString::fromStdString(path));
    const auto check = [&](bool isWritten) {
        if (!isWritten)
            throw Stop{ExitCode::Failure,
                       "cannot write " + path + ": " + file.errorString().toStdString()};
    };
    check(file.open(QIODevice::WriteOnly));
    catchInterrupts();
    std::int64_t size = 0;
    {
        Progress progress("bytes", !call.flag("quiet"));
        call.cell().send(
            {.target = target, .patience = patience, .sink = [&](std::string_view bytes) {
                 check(file.write(bytes.data(), qint64(bytes.size())) >= 0);
                 progress.show(size += std::ssize(bytes), 0);
             }});
    }
    check(file.commit());
    call.note("Wrote " + counted(size, "byte") + " to " + path + '.');
}

void exportToOutput(Invocation &call, const std::string &target)
{
    // Whole lines only, so that no character is cut in two.
    std::string pending;
    call.cell().send({.target = target, .patience = patience, .sink = [&](std::string_view bytes) {
                          pending += bytes;
                          const std::size_t whole = pending.rfind('\n') + 1;
                          printData(std::string_view(pending).substr(0, whole));
                          pending.erase(0, whole);
                      }});
    printData(pending);
}

ExitCode exportMessages(Invocation &call)
{
    Fields query = call.fields();
    if (call.flag("dead-letters"))
        query.set("what", "deadLetters");
    else if (!call.has("queue"))
        throw Stop{ExitCode::Usage, "name a QUEUE"};
    if (!call.has("format") && call.text("file").ends_with(".csv"))
        query.set("format", "csv");
    const auto write = call.text("file") == "-" ? exportToOutput : exportToFile;
    write(call, "ops/export" + query.query());
    return ExitCode::Success;
}

ExitCode importMessages(Invocation &call)
{
    const std::string path = call.text("file");
    Fields query;
    query.set("queue", call.text("queue"));
    if (path != "-")
        query.set("name", path.substr(path.rfind('/') + 1));
    const Document upload =
        call.cell().send({"POST", "ops/imports" + query.query(), readBytes(path), patience});

    Faults faults(path);
    for (const Document &fault : upload["errors"].children())
        faults.add(int(fault["line"].integer()), fault["error"].text());
    if (!call.flag("skip-bad-lines"))
        faults.refuseIfAny(upload["errorCount"].integer());
    call.note(upload["reading"].text());
    if (const std::int64_t skipped = upload["errorCount"].integer(); skipped > 0)
        reportFailure(ExitCode::Success, "skipping " + counted(skipped, "bad line"));
    return act(call, call.fields().copy(upload, "importId"));
}

} // namespace

void addTransferCommands(Commands &commands)
{
    commands.push_back(
        {"export", "Write messages or dead letters as NDJSON or CSV",
         Options{{"[QUEUE]", Kind::Text, "The queue", "queue"},
                 {"-f,--file", Kind::Text, "Where to; - is standard output", "", "-"},
                 {"--format",
                  Kind::Text,
                  "By default, as the file's name ends",
                  "format",
                  "",
                  {"ndjson", "csv"}},
                 {"--dead-letters", Kind::Flag, "Its dead letters, not its messages"},
                 partitionOption,
                 {"--text", Kind::Text, "Only those that hold this", "q"},
                 {"--cg,--group", Kind::Text, "Only this group's dead letters", "group"},
                 {"--cause", Kind::Text, "Only dead letters of this cause", "cause"},
                 {"--bin", Kind::Flag, "Only discarded dead letters", "bin"}}
             + spanOptions,
         "lanectl export orders --from '2h ago' > orders.ndjson\n"
         "lanectl export orders --dead-letters -f failed.csv",
         exportMessages});
    commands.push_back(acting(
        "import", {"import",
                   "Push a file of NDJSON, JSON or CSV, each message once",
                   {queueArgument,
                    {"-f,--file", Kind::Text, "The input; - is standard input", "", "-"},
                    {"[FILE]", Kind::Text, "The same as --file"},
                    {"--new-ids", Kind::Flag, "Give every message a new transaction id", "newIds"},
                    {"--skip-bad-lines", Kind::Flag, "Go on without them", "skipBadLines"}},
                   "lanectl import replay orders.ndjson --dry-run",
                   importMessages}));
}

} // namespace laneway::cli
