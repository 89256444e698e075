// Commands about the cell as a whole.

#include "cli/interrupt.h"
#include "cli/reads.h"
#include "cli/writes.h"

namespace laneway::cli {
namespace {

const Option popOption{"--pop", Kind::Flag, "The switch for pops, not that for pushes"};
const Option operationArgument{"OPERATION", Kind::Text, "Its id"};

ExitCode status(Invocation &call)
{
    if (call.has("queue"))
        return showing("status/queues/{queue}")(call);
    const View view{"queues", "QUEUE=name PARTITIONS=partitions PENDING=pending "
                              "PROCESSING=processing COMPLETED=completed DEAD=dlq "
                              "SECONDS=lagSeconds +NAMESPACE=namespace +TASK=task"};
    try {
        return showing("status", view)(call);
    } catch (const Stop &stop) {
        // A gateway keeps that route for its operators.
        if (stop.code != "route_blocked")
            throw;
    }
    constexpr std::int64_t largestPage = 10'000;
    const Document page = call.cell().get("status/queues", call.fields().set("limit", largestPage));
    call.output().show(page, view);
    if (page["total"].integer() > largestPage)
        call.note("These are the first 10,000 queues; see --namespace and --task.");
    return ExitCode::Success;
}

ExitCode ping(Invocation &call)
{
    const Document health = call.cell().get("/health");
    if (health["status"].text() != "healthy")
        throw Stop{ExitCode::Failure, call.cell().url() + " does not say that it is healthy"};
    call.output().tell(call.cell().url() + " is healthy, version " + health["version"].text(),
                       health);
    return ExitCode::Success;
}

ExitCode version(Invocation &call)
{
    call.output().tell("lanectl " LANEWAY_VERSION,
                       Fields().set("version", LANEWAY_VERSION).document());
    return ExitCode::Success;
}

ExitCode metrics(Invocation &call)
{
    if (!call.flag("prometheus"))
        return showing("/metrics")(call);
    std::string text;
    call.cell().send(
        {.target = "/metrics/prometheus", .sink = [&](std::string_view bytes) { text += bytes; }});
    printData(text);
    return ExitCode::Success;
}

std::string maintenancePath(const Invocation &call)
{
    return call.flag("pop") ? "system/maintenance/pop" : "system/maintenance";
}

ExitCode setMaintenance(Invocation &call)
{
    const bool isOn = call.command().name.ends_with(" on");
    const char *state = isOn ? "true" : "false";
    if (call.flag("dry-run")) {
        const char *name = call.flag("pop") ? "popMaintenance" : "pushMaintenance";
        return showPreview(call, "setSwitch", Fields().set("name", name).setJson("on", state));
    }
    if (isOn) {
        confirm(call, call.flag("pop") ? "Every pop of the cell will come back empty."
                                       : "Every push to the cell will wait in the spool.");
    } else {
        confirmInProduction(call, "This ends the maintenance.");
    }
    const Document reply =
        call.cell().post(maintenancePath(call), Fields().setJson("enabled", state));
    call.output().tell(reply["message"].text(), reply);
    return ExitCode::Success;
}

ExitCode waitForOperation(Invocation &call)
{
    catchInterrupts();
    return follow(call, call.cell().get(call.path("ops/operations/{operation}")));
}

ExitCode cancelOperation(Invocation &call)
{
    const std::string path = call.path("ops/operations/{operation}");
    const bool isDry = call.flag("dry-run");
    const Document operation =
        isDry ? call.cell().get(path) : call.cell().post(path + "/cancel", call.fields());
    call.output().tell(operation["title"].text() + ": " + operation["state"].text() + " after "
                           + operation["done"].text() + " of " + operation["total"].text(),
                       operation);
    if (isDry) {
        call.note(operation["cancellable"].isTrue()
                      ? "This was a dry run: it would stop here, and what is done would stay done."
                      : "This was a dry run: it cannot be cancelled.");
    }
    return ExitCode::Success;
}

void addOperationCommands(Commands &commands)
{
    commands.push_back({"operations", "Follow and cancel long changes"});
    commands.push_back(
        {"operations list",
         "List them, newest first",
         {{"--state",
           Kind::Text,
           "Only these",
           "state",
           "",
           {"running", "done", "cancelled", "stopped", "failed"}},
          limitOption},
         "lanectl operations list --state running",
         listing("ops/operations", "ID=id STARTED=createdAt STATE=state DONE=done TOTAL=total "
                                   "ACTOR=actor TITLE=title +UNDOABLE=undoable +REASON=reason")});
    commands.push_back({"operations get",
                        "Show one",
                        {operationArgument},
                        "lanectl operations get \"$OPERATION\"",
                        showing("ops/operations/{operation}")});
    commands.push_back({"operations wait",
                        "Wait for one to end",
                        {operationArgument},
                        "lanectl operations wait \"$OPERATION\"",
                        waitForOperation});
    commands.push_back({"operations cancel",
                        "Stop one; what was done stays done",
                        {operationArgument,
                         {"--reason", Kind::Text, "Why, for the audit log", "reason"},
                         dryRunOption},
                        "lanectl operations cancel \"$OPERATION\"",
                        cancelOperation});
    commands.push_back(
        {"audit",
         "Show who changed what, newest first",
         {queueOption, {"--actor", Kind::Text, "Only by this subject", "actor"}, limitOption},
         "lanectl audit --queue orders",
         listing("ops/audit", "AT=at ACTOR=actor ACTION=action SUMMARY=summary REASON=reason")});
}

void addAnalyticsCommands(Commands &commands)
{
    commands.push_back({"analytics", "Figures over time"});
    for (const auto &[name, path, summary] :
         {std::array{"overview", "status/analytics", "Messages pushed"},
          std::array{"queue-lag", "analytics/queue-lag", "How long messages waited"},
          std::array{"queue-ops", "analytics/queue-ops", "Pushes, pops and acks"},
          std::array{"queue-parked", "analytics/queue-parked-replicas", "Waiting pops"},
          std::array{"retention", "analytics/retention", "Messages deleted"},
          std::array{"system", "analytics/system-metrics", "The brokers' use of resources"},
          std::array{"worker", "analytics/worker-metrics", "The brokers' work"},
          std::array{"postgres", "analytics/postgres-stats", "The database's own figures"}}) {
        const std::string command = std::string("analytics ") + name;
        commands.push_back({command, summary, spanOptions + Options{queueOption},
                            "lanectl " + command + " -o yaml", showing(path)});
    }
}

} // namespace

void addCellCommands(Commands &commands)
{
    addOperationCommands(commands);
    commands.push_back({"status", "Show the counts of every queue, or of one",
                        Options{{"[QUEUE]", Kind::Text, "The queue"}} + labelOptions,
                        "lanectl status", status});
    commands.push_back({"cell",
                        "Show the brokers, the database and what takes its space",
                        {},
                        "lanectl cell",
                        showing("ops/cell")});
    commands.push_back({"keys",
                        "Show the encryption keys that brokers have and that stored data needs",
                        {},
                        "lanectl keys",
                        showing("ops/keys")});
    commands.push_back(
        {"ping", "Check that a broker and its database are up", {}, "lanectl ping", ping});
    commands.push_back(
        {"version", "Print the version of lanectl", {}, "lanectl version -o json", version});
    commands.push_back({"metrics",
                        "Show a broker's metrics",
                        {{"--prometheus", Kind::Flag, "As Prometheus reads them"}},
                        "lanectl metrics --prometheus",
                        metrics});

    commands.push_back({"maintenance", "Spool all pushes, or stop all pops"});
    commands.push_back({"maintenance get",
                        "Show the switches",
                        {popOption},
                        "lanectl maintenance get",
                        [](Invocation &call) { return showing(maintenancePath(call))(call); }});
    for (const std::string state : {"on", "off"}) {
        commands.push_back({"maintenance " + state,
                            "Turn it " + state,
                            {popOption, dryRunOption, yesOption},
                            "lanectl maintenance " + state + " --pop --yes",
                            setMaintenance});
    }
    commands.push_back(acting(
        "setSwitch", {"maintenance switch",
                      "Set any of the cell's switches",
                      {{"SWITCH", Kind::Text, "Its name, as `lanectl cell` lists it", "name"},
                       {.names = "--on",
                        .kind = Kind::Flag,
                        .help = "--on=false turns it off",
                        .field = "on",
                        .isRequired = true}},
                      "lanectl maintenance switch popMaintenance --on=false"}));
    addAnalyticsCommands(commands);
}

} // namespace laneway::cli
