// Commands that look up messages and their traces.

#include "cli/reads.h"
#include "cli/writes.h"

namespace laneway::cli {
namespace {

constexpr const char *messagePath = "messages/{partition-id}/{transaction-id}";
constexpr const char *traceColumns =
    "CREATED=created_at EVENT=event_type GROUP=consumer_group NAMES=trace_names DATA=data";

/// The dead letters that deleteLetters() would delete. Their message narrows the search, unless
/// retention has deleted it.
ExitCode showLetters(Invocation &call)
{
    constexpr std::int64_t pageSize = 500;
    Fields query;
    try {
        query.copy(call.cell().get(call.path(messagePath)), "queue partition");
    } catch (const Stop &stop) {
        if (stop.status != 404)
            throw;
    }
    std::vector<std::string> letters;
    query.set("limit", pageSize);
    for (std::int64_t offset = 0, got = pageSize; got > 0; offset += got) {
        const Document page = call.cell().get("dlq", query.set("offset", offset))["messages"];
        got = std::int64_t(page->size());
        for (const Document &letter : page.children()) {
            if (letter["partitionId"].text() == call.text("partition-id")
                && letter["transactionId"].text() == call.text("transaction-id"))
                letters.push_back(letter.json());
        }
    }
    if (letters.empty())
        throw Stop{ExitCode::NothingToDo, "that message has no dead letter"};
    call.output().show(Document::of(jsonArray(letters)),
                       {"", "ID=id QUEUE=queue GROUP=consumerGroup ERROR=errorMessage"});
    call.note("This was a dry run: " + counted(std::ssize(letters), "dead letter")
              + " would be deleted.");
    return ExitCode::Success;
}

ExitCode deleteLetters(Invocation &call)
{
    if (call.flag("dry-run"))
        return showLetters(call);
    confirm(call, "This deletes every group's dead letter of that message for good.");
    call.output().tell("Deleted.", call.cell().send({"DELETE", call.path(messagePath)}));
    return ExitCode::Success;
}

Command tracesOfMessage(const std::string &name)
{
    return {name, "List a message's traces", addressOptions,
            "lanectl " + name + " \"$PARTITION_ID\" o-501",
            showing("traces/{partition-id}/{transaction-id}", {"traces", traceColumns})};
}

} // namespace

void addMessageCommands(Commands &commands)
{
    commands.push_back({"messages", "Browse, search and resend messages"});
    commands.push_back(
        {"messages list", "List messages, newest first",
         Options{{"[QUEUE]", Kind::Text, "The same as --queue"},
                 queueOption,
                 partitionOption,
                 {"--status",
                  Kind::Text,
                  "Only these",
                  "status",
                  "",
                  {"pending", "processing", "completed", "dead_letter"}}}
             + labelOptions + spanOptions + pageOptions,
         "lanectl messages list --queue orders --status pending",
         showing("messages", {"messages", "CREATED=createdAt QUEUE=queue PARTITION=partition "
                                          "TRANSACTION=transactionId STATUS=status "
                                          "+PARTITION-ID=partitionId DATA=data"})});
    commands.push_back(
        {"messages search", "Find a queue's messages by what they hold",
         Options{queueArgument,
                 {"[TEXT]", Kind::Text, "Text in the payload", "q"},
                 partitionOption,
                 {"--field", Kind::Text, "A member, like order.id or headers.region", "field"},
                 {"--value", Kind::Text, "The value that it has", "value"},
                 limitOption}
             + spanOptions,
         "lanectl messages search orders --field order.id --value 4471",
         listing("ops/messages", "CREATED=createdAt PARTITION=partition OFFSET=offset "
                                 "TRANSACTION=transactionId PAYLOAD=preview")});
    commands.push_back({"messages get", "Show a message, and each group's progress", addressOptions,
                        "lanectl messages get \"$PARTITION_ID\" o-501", showing(messagePath)});
    commands.push_back(
        acting("resend", {"messages resend",
                          "Push a copy of a message",
                          {queueArgument,
                           partitionArgument,
                           {"OFFSET", Kind::Integer, "Its offset", "offset"},
                           {"--to-queue", Kind::Text, "To another queue", "toQueue"},
                           {"--to-partition", Kind::Text, "To another partition", "toPartition"},
                           groupOption},
                          "lanectl messages resend orders c-17 42 --cg billing"}));
    commands.push_back({"messages delete", "Delete a message's dead letters",
                        addressOptions + Options{dryRunOption, yesOption},
                        "lanectl messages delete \"$PARTITION_ID\" o-501 --yes", deleteLetters,
                        "`dlq discard` can be taken back."});
    commands.push_back(tracesOfMessage("messages traces"));

    commands.push_back({"search",
                        "Find a queue, group, partition or message by name or id",
                        {{"TEXT", Kind::Text, "A name or an id", "q"}, limitOption},
                        "lanectl search o-501",
                        listing("ops/search", "KIND=kind NAME=title DETAIL=detail +PLACE=place")});

    commands.push_back({"traces", "Read the notes that applications attach to messages"});
    commands.push_back(
        {"traces names", "List the names in use", pageOptions, "lanectl traces names",
         showing("traces/names", {"trace_names", "NAME=trace_name TRACES=trace_count "
                                                 "MESSAGES=message_count LAST=last_seen"})});
    commands.push_back(
        {"traces by-name", "List the traces that have a name",
         Options{{"NAME", Kind::Text, "The name"}} + pageOptions, "lanectl traces by-name checkout",
         showing("traces/by-name/{name}",
                 {"traces",
                  std::string("QUEUE=queue_name TRANSACTION=transaction_id ") + traceColumns})});
    commands.push_back(tracesOfMessage("traces by-message"));
}

} // namespace laneway::cli
