// Commands about key/value entries, timers and stream queries.

#include "cli/input.h"
#include "cli/reads.h"
#include "cli/writes.h"
#include "model/text.h"

namespace laneway::cli {
namespace {

const Options entryOptions{{"NAMESPACE", Kind::Text, "The namespace", "namespace"},
                           {"KEY", Kind::Text, "The key", "key"}};
const Options timerOptions{queueArgument,
                           {"[KEY]", Kind::Text, "The timer's key", "key"},
                           {"--id", Kind::Integer, "For a delayed push, which has no key", "id"}};

/// Prints the exact text of an entry's value, unless a format was named.
ExitCode getValue(Invocation &call)
{
    const Document entry = call.cell().get("ops/kv-entry", call.fields());
    if (call.has("output"))
        call.output().show(entry);
    else
        printData(entry["value"].text() + '\n');
    return ExitCode::Success;
}

ExitCode putValue(Invocation &call)
{
    if (call.has("value") == call.has("file"))
        throw Stop{ExitCode::Usage, "give either a VALUE or --file"};
    const std::string value = call.has("file") ? readText(call.text("file")) : call.text("value");
    return act(call, call.fields().set("value", trimmed(value)));
}

} // namespace

void addStateCommands(Commands &commands)
{
    commands.push_back({"kv", "Read and write key/value entries"});
    commands.push_back({"kv list",
                        "List entries",
                        {{"[NAMESPACE]", Kind::Text, "Only this namespace", "namespace"},
                         {"--prefix", Kind::Text, "Only keys that start so", "prefix"},
                         limitOption},
                        "lanectl kv list carts --prefix eu-",
                        listing("ops/kv", "NAMESPACE=namespace KEY=key VERSION=version "
                                          "EXPIRES=expiresAt +UPDATED=updatedAt VALUE=preview")});
    commands.push_back({"kv get", "Print a value; with -o, the whole entry", entryOptions,
                        "lanectl kv get carts c-17", getValue});
    commands.push_back(acting(
        "putKv", {"kv put", "Set a value",
                  entryOptions
                      + Options{{"[VALUE]", Kind::Json, "The value, as JSON"},
                                {"-f,--file", Kind::Text, "Holds the value; - is standard input"},
                                {"--ttl", Kind::Integer, "Seconds until it expires", "ttlSeconds"}},
                  R"(lanectl kv put carts c-17 '{"items":2}' --ttl 3600)", putValue}));
    commands.push_back(acting("deleteKv", {"kv delete", "Delete an entry", entryOptions,
                                           "lanectl kv delete carts c-17 --yes"}));

    commands.push_back({"timers", "See and cancel timers and delayed pushes"});
    commands.push_back(
        {"timers list",
         "List them, soonest first",
         {{"[QUEUE]", Kind::Text, "Only this queue", "queue"}, partitionOption, limitOption},
         "lanectl timers list orders",
         listing("ops/timers", "DUE=deliverAt QUEUE=queue PARTITION=partition KEY=key "
                               "ID=id +ERROR=lastError PAYLOAD=preview")});
    commands.push_back({"timers get", "Show one", timerOptions,
                        "lanectl timers get orders remind-17", showing("ops/timer")});
    commands.push_back(acting("cancelTimer", {"timers cancel", "Cancel one", timerOptions,
                                              "lanectl timers cancel orders remind-17 --yes"}));

    commands.push_back({"streams", "See and delete stream queries"});
    commands.push_back(
        {"streams list",
         "List them",
         {limitOption},
         "lanectl streams list",
         listing("ops/streams", "NAME=name SOURCE=sourceQueue SINK=sinkQueue "
                                "ROWS=stateRows WINDOWS=openWindows UPDATED=updatedAt")});
    commands.push_back(acting("deleteStream", {"streams delete",
                                               "Delete one with its state",
                                               {{"NAME", Kind::Text, "Its name", "name"}},
                                               "lanectl streams delete revenue --dry-run"}));
}

} // namespace laneway::cli
