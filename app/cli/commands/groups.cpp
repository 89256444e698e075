// Commands about consumer groups and their cursors.

#include "cli/reads.h"
#include "cli/writes.h"

namespace laneway::cli {
namespace {

constexpr const char *groupColumns =
    "GROUP=name QUEUE=queueName STATE=state LAG=totalLag SECONDS=maxTimeLag PARTITIONS=partitions "
    "LAGGING=partitionsWithLag PAUSED=paused +HELD=heldCount +MODE=subscriptionMode";

/// Adds where --to leads, in the terms of the action `seek`.
Fields withDestination(Invocation &call, Fields request)
{
    const std::string to = call.text("to");
    if (to == "end" || to == "now")
        return request.set("to", "end");
    if (to == "start" || to == "beginning")
        return request.set("to", "start");
    return request.set("to", "time").set("time", call.time(to, "--to"));
}

ExitCode seek(Invocation &call)
{
    std::vector<std::string> given = split("to offset back forward to-group", ' ');
    std::erase_if(given, [&call](const std::string &key) { return !call.has(key); });
    if (given.size() != 1)
        throw Stop{ExitCode::Usage, "give one of --to, --offset, --back, --forward and --to-group"};
    const std::string &how = given.front();
    Fields request = call.fields();
    if (how == "to")
        return act(call, withDestination(call, request));
    if (how == "back" || how == "forward")
        request.set("count", call.integer(how));
    return act(call, request.set("to", how == "to-group" ? "group" : how));
}

/// queenctl's seeks, which take one request and need no admin.
ExitCode seekAtOnce(Invocation &call)
{
    const std::string group = call.text(call.has("cg") ? "cg" : "group");
    const Fields request = withDestination(call, call.fields());
    if (call.flag("dry-run"))
        return showPreview(call, "seek", request);
    confirmInProduction(call, "This moves the cursors of " + group + '.');

    const Document destination = request.document();
    Fields body;
    if (destination["to"].text() == "end")
        body.setJson("toEnd", "true");
    else if (destination["to"].text() == "start")
        body.set("timestamp", call.time("start", "--to"));
    else
        body.set("timestamp", destination["time"].text());
    const Document reply = call.cell().post(
        "consumer-groups/" + percentEncoded(group)
            + call.path(call.has("partition") ? "/queues/{queue}/partitions/{partition}/seek"
                                              : "/queues/{queue}/seek"),
        body);
    const std::int64_t moved = call.has("partition") ? 1 : reply["partitionsUpdated"].integer();
    call.output().tell("Moved " + group + " in " + counted(moved, "partition") + '.', reply);
    if (reply["warning"]->isString())
        call.note("Warning: " + reply["warning"].text());
    return ExitCode::Success;
}

ExitCode deleteGroup(Invocation &call)
{
    const std::string group = call.text("group");
    if (call.flag("dry-run")) {
        if (!call.has("queue"))
            throw Stop{ExitCode::Usage, "--dry-run needs --queue; `cg describe` lists its queues"};
        return showPreview(call, "deleteGroup", call.fields());
    }
    confirm(call, "This deletes the cursors of " + group + ". It is no rewind.", group);
    const std::string path = call.path(call.has("queue") ? "consumer-groups/{group}/queues/{queue}"
                                                         : "consumer-groups/{group}");
    const Document reply = call.cell().send(
        {"DELETE", path + (call.flag("delete-metadata") ? "" : "?deleteMetadata=false")});
    call.output().tell("Deleted " + counted(reply["deletedPartitions"].integer(), "cursor") + '.',
                       reply);
    return ExitCode::Success;
}

ExitCode listGroups(Invocation &call)
{
    std::vector<std::string> rows;
    for (const Document &row : call.cell().get("consumer-groups").children()) {
        if (!call.has("queue") || row["queueName"].text() == call.text("queue"))
            rows.push_back(row.json());
    }
    call.output().show(Document::of(jsonArray(rows)), {"", groupColumns});
    return ExitCode::Success;
}

ExitCode refreshStats(Invocation &call)
{
    call.output().tell("The figures are fresh.", call.cell().post("stats/refresh", {}));
    return ExitCode::Success;
}

Command lagCommand(const std::string &name)
{
    return {name, "List the partitions in which a group is behind, worst first",
            Options{{"--min-seconds,--min-lag-seconds", Kind::Integer,
                     "Only if it is more than this", "minLagSeconds", "0"}}
                + pageOptions,
            "lanectl " + name + " --min-seconds 300",
            showing("consumer-groups/lagging",
                    {"", "GROUP=consumer_group QUEUE=queue_name PARTITION=partition_name "
                         "LAG=offset_lag SECONDS=time_lag_seconds +OLDEST=oldest_unconsumed_at"})};
}

const Option destinationOption{"--to", Kind::Text, "beginning, now, or a time such as '5m ago'"};

Option required(Option option)
{
    option.isRequired = true;
    return option;
}

void addGroupGroup(Commands &commands)
{
    commands.push_back({"cg", "List, move, limit and delete consumer groups"});
    commands.push_back(
        {"cg list", "List groups and their lag", {queueOption}, "lanectl cg list", listGroups});
    commands.push_back({"cg describe",
                        "Show a group's cursors",
                        {inPath(groupArgument)},
                        "lanectl cg describe billing",
                        showing("consumer-groups/{group}")});
    commands.push_back(lagCommand("cg lag"));
    commands.push_back({"cg seek",
                        "Move a group at once; `seek` can do more, and be undone",
                        {groupArgument, queueArgument, required(destinationOption), partitionOption,
                         dryRunOption, yesOption},
                        "lanectl cg seek billing orders --to beginning",
                        seekAtOnce});
    commands.push_back(acting("limitWorkers", {"cg limit",
                                               "Bound a group's live leases",
                                               {groupArgument,
                                                queueArgument,
                                                {"--max-leases", Kind::Integer,
                                                 "Without it, lift the limit", "maxLeases"}},
                                               "lanectl cg limit billing orders --max-leases 4"}));
    commands.push_back(acting(
        "filterGroup", {"cg filter",
                        "Give a group only the messages that match",
                        {groupArgument,
                         queueArgument,
                         {"--filter", Kind::Json, "Without it, give it all again", "filter"}},
                        R"(lanectl cg filter billing orders --filter '{"partition":"eu-*"}')"}));
    commands.push_back({"cg delete",
                        "Delete a group's cursors",
                        {groupArgument,
                         queueOption,
                         {"--delete-metadata", Kind::Flag, "Its subscription too", "", "true"},
                         dryRunOption,
                         yesOption},
                        "lanectl cg delete billing --queue orders --yes",
                        deleteGroup,
                        "",
                        "deleteGroup"});
    commands.push_back({"cg refresh-stats",
                        "Recompute the figures now",
                        {},
                        "lanectl cg refresh-stats",
                        refreshStats});
}

} // namespace

void addGroupCommands(Commands &commands)
{
    const Option group = required({"--cg,--group", Kind::Text, "The consumer group", "group"});
    addGroupGroup(commands);
    commands.push_back(lagCommand("lag"));
    commands.push_back({"replay",
                        "The same as `cg seek`",
                        {queueArgument, group, required(destinationOption), partitionOption,
                         dryRunOption, yesOption},
                        "lanectl replay orders --cg billing --to '15m ago'",
                        seekAtOnce});
    commands.push_back({"partition seek",
                        "Move a group in one partition at once",
                        {queueArgument,
                         partitionArgument,
                         group,
                         {"--to", Kind::Text, destinationOption.help, "", "now"},
                         dryRunOption,
                         yesOption},
                        "lanectl partition seek orders c-17 --cg billing",
                        seekAtOnce});
    commands.push_back(acting(
        "seek", {"seek",
                 "Move a group's cursors, in a way that can be undone",
                 {groupArgument,
                  queueArgument,
                  {"--to", Kind::Text, "start, end, or a time such as '20m ago'", "to"},
                  {"--offset", Kind::Integer, "To this offset", "offset"},
                  {"--back", Kind::Integer, "Back by this many in each partition"},
                  {"--forward", Kind::Integer, "Forward by this many"},
                  {"--to-group", Kind::Text, "To where this group is", "fromGroup"},
                  partitionOption,
                  {"--pattern", Kind::Text, "Only partitions like this; * is any text", "pattern"},
                  {"--until", Kind::Time, "Pause again at this time", "until"}},
                 "lanectl seek billing orders --to '20m ago' --dry-run\n"
                 "lanectl seek billing orders --partition c-17 --back 5 --reason 'bad deploy'",
                 seek}));
    commands.push_back(acting("undo", {"undo",
                                       "Take back a seek",
                                       {{"OPERATION", Kind::Text, "Its id", "operationId"}},
                                       "lanectl undo \"$OPERATION\""}));
    commands.push_back(
        acting("pause",
               {"pause",
                "Stop delivery from a queue, to a group, or from a partition",
                {queueArgument,
                 groupOption,
                 partitionOption,
                 {"--resume-at", Kind::Time, "When a whole group starts again", "resumeAt"},
                 {"--resume-at-depth", Kind::Integer, "The lag at which it does", "resumeAtDepth"}},
                "lanectl pause orders --cg billing --resume-at 'in 2h'"}));
    commands.push_back(acting("resume", {"resume",
                                         "End a pause",
                                         {queueArgument, groupOption, partitionOption},
                                         "lanectl resume orders --cg billing"}));
}

} // namespace laneway::cli
