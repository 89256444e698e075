// Commands about queues and their partitions.

#include "cli/reads.h"
#include "cli/writes.h"
#include "model/queueoptions.h"

namespace laneway::cli {
namespace {

constexpr const char *labelColumns = "NAME=name QUEUES=queues PARTITIONS=partitions "
                                     "MESSAGES=messages.total PENDING=messages.pending";

/// One for each of a queue's options: leaseTime is --lease-time.
Options settingOptions()
{
    const std::map<std::string, std::string> shortNames{{"deadLetterQueue", ",--dlq"},
                                                        {"encryptionEnabled", ",--encrypt"},
                                                        {"retentionSeconds", ",--retention"}};
    Options options;
    for (const Document &usual : Document::of(QueueOptions().toJson()).children()) {
        std::string names = "--";
        for (const unsigned char letter : usual.name())
            names += std::string(std::isupper(letter) ? "-" : "") + char(std::tolower(letter));
        if (shortNames.contains(usual.name()))
            names += shortNames.at(usual.name());
        const Kind kind = usual->toBool()     ? Kind::Flag
                          : usual->isString() ? Kind::Text
                                              : Kind::Number;
        options.push_back({names, kind, "Usually " + usual.text(), "options." + usual.name()});
    }
    return options;
}

ExitCode configure(Invocation &call)
{
    Fields request = call.fields();
    // Dead letters are kept unless both of these are false.
    const Document given = request.document()["options"];
    if (!given["deadLetterQueue"]->isMissing() && given["dlqAfterMaxRetries"]->isMissing())
        request.setJson("options.dlqAfterMaxRetries", given["deadLetterQueue"].json());
    if (call.flag("dry-run")) {
        try {
            return showPreview(call, "configureQueue", request);
        } catch (const Stop &stop) {
            if (stop.status != 404)
                throw;
        }
        return showPreview(call, "createQueue", request);
    }
    confirmInProduction(call, "This configures " + call.text("queue") + '.');
    const Document reply = call.cell().post("configure", request.set("mode", "merge"));
    call.output().tell("Configured " + call.text("queue") + '.', reply);
    for (const Document &warning : reply["warnings"].children())
        call.note("Warning: " + warning.text());
    return ExitCode::Success;
}

ExitCode deleteQueue(Invocation &call)
{
    if (call.flag("dry-run"))
        return showPreview(call, "deleteQueue", call.fields());
    const std::string queue = call.text("queue");
    confirm(call, "This deletes " + queue + " with its messages, groups and dead letters.", queue);
    const Document reply = call.cell().send({"DELETE", call.path("resources/queues/{queue}")});
    call.output().tell(reply["deleted"].isTrue() ? "Deleted " + queue + '.'
                                                 : "There is no queue " + queue + '.',
                       reply);
    return ExitCode::Success;
}

void addQueueGroup(Commands &commands)
{
    commands.push_back({"queue", "List, configure, purge and delete queues"});
    commands.push_back(
        {"queue list", "List queues", labelOptions + pageOptions,
         "lanectl queue list --namespace shop",
         showing("resources/queues",
                 {"queues", "NAME=name NAMESPACE=namespace TASK=task PARTITIONS=partitions "
                            "MESSAGES=messages.total PENDING=messages.pending "
                            "PROCESSING=messages.processing PAUSED=paused +BYTES=retainedBytes "
                            "+LEASE=leaseTime +RETRIES=retryLimit +CREATED=createdAt"})});
    commands.push_back({"queue describe", "Show a queue's options and partitions",
                        Options{inPath(queueArgument)} + pageOptions,
                        "lanectl queue describe orders", showing("resources/queues/{queue}")});
    commands.push_back({"queue stats",
                        "Show a queue's counts",
                        {inPath(queueArgument)},
                        "lanectl queue stats orders",
                        showing("status/queues/{queue}")});
    commands.push_back(
        {"queue configure", "Create a queue, or change the options named",
         Options{queueArgument,
                 {"--namespace", Kind::Label, "Its namespace", "namespace"},
                 {"--task", Kind::Label, "Its task", "task"},
                 dryRunOption,
                 yesOption}
             + settingOptions(),
         "lanectl queue configure orders --lease-time 45 --retry-limit 0 --dlq=false", configure,
         "Other options stay as they are, except that --dlq also sets --dlq-after-max-retries.\n"
         "`lanectl queue options` says what each does.",
         "configureQueue"});
    commands.push_back(
        {"queue options",
         "Explain the options that a queue can have",
         {},
         "lanectl queue options -o wide",
         showing("ops/queue-options", {"items", "NAME=name DEFAULT=default UNIT=unit HELP=help"})});
    commands.push_back(acting("purge", {"queue purge",
                                        "Delete a queue's messages, read or not",
                                        {queueArgument, partitionOption},
                                        "lanectl queue purge orders --dry-run"}));
    commands.push_back({"queue delete",
                        "Delete a queue with all that it holds",
                        {queueArgument, dryRunOption, yesOption},
                        "lanectl queue delete orders --yes",
                        deleteQueue,
                        "",
                        "deleteQueue"});
}

void addPartitionGroup(Commands &commands)
{
    commands.push_back({"partition", "Look into partitions, and unblock them"});
    commands.push_back(
        {"partition list", "List a queue's partitions",
         Options{inPath(queueArgument)} + pageOptions, "lanectl partition list orders",
         showing("resources/queues/{queue}",
                 {"partitions", "NAME=name MESSAGES=stats.total PENDING=stats.pending "
                                "PROCESSING=stats.processing DEAD=stats.deadLetter "
                                "NEWEST=newestMessage +OLDEST=oldestMessage +ID=id"})});
    commands.push_back({"partition describe",
                        "Show a partition and each group's cursor in it",
                        {queueArgument, partitionArgument},
                        "lanectl partition describe orders c-17",
                        showing("ops/partition")});

    Option group = groupOption;
    group.help = "The consumer group";
    group.isRequired = true;
    for (const auto &[action, verb, summary] :
         {std::array{"deadLetterHead", "dead-letter", "Make a group's next message a dead letter"},
          std::array{"skipHead", "skip", "Pass over a group's next message"},
          std::array{"hold", "hold", "Give a group nothing from it until it is released"},
          std::array{"releaseHold", "release", "End a hold, and try the next message again"}}) {
        const std::string name = std::string("partition ") + verb;
        commands.push_back(acting(action, {name,
                                           summary,
                                           {queueArgument, partitionArgument, group},
                                           "lanectl " + name + " orders c-17 --cg billing"}));
    }
}

} // namespace

void addQueueCommands(Commands &commands)
{
    addQueueGroup(commands);
    addPartitionGroup(commands);
    for (const std::string label : {"namespace", "task"}) {
        commands.push_back({label, "Queues by " + label});
        commands.push_back({label + " list",
                            "Sum the queues by " + label,
                            {},
                            "lanectl " + label + " list",
                            showing("resources/" + label + 's', {label + 's', labelColumns})});
    }
}

} // namespace laneway::cli
