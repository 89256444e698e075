// Commands about dead letters.

#include "cli/reads.h"
#include "cli/writes.h"

namespace laneway::cli {
namespace {

const Option anyQueue{"[QUEUE]", Kind::Text, "The same as --queue"};
const Option binOption{"--bin", Kind::Flag, "Those that were discarded", "bin"};

Options filterOptions()
{
    Options options = Options{queueOption,
                              anyQueue,
                              groupOption,
                              partitionOption,
                              {"--cause", Kind::Text, "Only this cause, by its id", "cause"},
                              {"--text", Kind::Text, "Only with this in the error or payload", "q"}}
                      + spanOptions;
    for (Option &option : options)
        option.field.insert(0, option.field.empty() ? "" : "filter.");
    return options;
}

Options choosingOptions()
{
    return filterOptions()
           + Options{{"--id", Kind::List, "Only this dead letter; may be repeated", "filter.ids"},
                     {"--all", Kind::Flag, "Those of every queue"}};
}

Fields chosenLetters(Invocation &call)
{
    Fields request = call.fields();
    if (!request.document()["filter"]->isMissing())
        return request;
    if (!call.flag("all"))
        throw Stop{ExitCode::Usage, "name a QUEUE or another filter, or give --all"};
    return request.setJson("filter", "{}");
}

ExitCode actOnLetters(Invocation &call)
{
    return act(call, chosenLetters(call));
}

ExitCode redrive(Invocation &call)
{
    Fields request = chosenLetters(call);
    if (call.integer("stop-after") > 0)
        request.set("stopAfterFailures", call.integer("stop-after"));
    return act(call, request);
}

ExitCode drain(Invocation &call)
{
    return act(call, chosenLetters(call), true);
}

ExitCode describe(Invocation &call)
{
    if (call.has("transaction-id"))
        return showing("messages/{id}/{transaction-id}")(call);
    return showing("ops/dead-letter?id={id}")(call);
}

} // namespace

void addLetterCommands(Commands &commands)
{
    commands.push_back({"dlq", "Understand, redrive and discard dead letters"});
    commands.push_back(
        {"dlq causes", "Count dead letters by their error",
         filterOptions() + Options{binOption, limitOption}, "lanectl dlq causes orders",
         listing("ops/causes",
                 "CAUSE=cause COUNT=count ARRIVING=arriving QUEUES=queues GROUPS=groups "
                 "+FIRST=firstSeen +LAST=lastSeen ERROR=text")});
    commands.push_back(
        {"dlq list", "List dead letters with their payloads, newest first",
         Options{anyQueue,
                 queueOption,
                 partitionOption,
                 {"--cg,--group", Kind::Text, groupOption.help, "consumerGroup"}}
             + spanOptions + pageOptions,
         "lanectl dlq list --queue orders --from '1h ago'",
         showing("dlq", {"messages", "ID=id FAILED=failedAt QUEUE=queue GROUP=consumerGroup "
                                     "PARTITION=partition +TRANSACTION=transactionId "
                                     "+PARTITION-ID=partitionId ERROR=errorMessage +DATA=data"})});
    commands.push_back({"dlq describe",
                        "Show a dead letter",
                        {{"ID", Kind::Text, "Its id, or else its partition's"},
                         {"[TRANSACTION_ID]", Kind::Text, "With a partition's id, the message"}},
                        "lanectl dlq describe \"$ID\"",
                        describe});
    commands.push_back(
        acting("redrive",
               {"dlq redrive", "Deliver them again, only to the group that failed them",
                choosingOptions()
                    + Options{{"--sample", Kind::Integer, "Only this many", "sample"},
                              {"--rate", Kind::Integer, "At most this many a second", "rate"},
                              {"--stop-after", Kind::Integer,
                               "Stop if this many fail again; 0 for never", "", "10"},
                              {"--to-queue", Kind::Text, "Send them to another queue", "toQueue"}},
                "lanectl dlq redrive orders --cause \"$CAUSE\" --sample 10\nlanectl dlq redrive "
                "orders --rate 100",
                redrive}));
    commands.push_back(
        acting("discard", {"dlq discard", "Move them to the bin", choosingOptions(),
                           "lanectl dlq discard orders --to '7d ago' --dry-run", actOnLetters}));
    commands.push_back(
        acting("restore", {"dlq restore", "Take them out of the bin", choosingOptions(),
                           "lanectl dlq restore orders", actOnLetters}));
    commands.push_back(
        acting("discard", {"dlq drain", "The same as discard, but it always asks",
                           choosingOptions(), "lanectl dlq drain --queue orders --yes", drain}));
}

} // namespace laneway::cli
