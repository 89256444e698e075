// Makes a cell match a file of queues and groups.

#include "cli/writes.h"
#include "cli/yamlfile.h"
#include "model/queueoptions.h"

#include <algorithm>
#include <iostream>
#include <set>

namespace laneway::cli {
namespace {

constexpr const char *notes =
    R"(The file holds YAML documents: `kind: Queue` with name, namespace, task and config, or
`kind: ConsumerGroup` with name, queue and seek-to. As with POST /configure, the labels and standard
options that a queue leaves out return to their defaults. All of it is checked and the differences
are shown before anything changes. On a terminal it then asks.)";

/// What one document asks for.
struct Change {
    std::string title;
    /// create, configure, seek or none.
    std::string verb = "none";
    std::vector<std::string> differences;
    bool losesMessages = false;
    std::string path;
    Fields body;
    /// For a seek, the pop that starts the group at the same place.
    std::string firstPop;
};

void refuseStrangers(const Document &document, const std::string &members)
{
    for (const Document &member : document.children()) {
        if (std::ranges::count(split(members, ' '), member.name()) == 0)
            throw Stop{ExitCode::Usage, '`' + member.name() + "` is not one of: " + members};
    }
    if (document["name"].text().empty())
        throw Stop{ExitCode::Usage, "it needs a `name`"};
}

/// Missing if its target does not exist, or if nothing would change.
Document tryPreview(Invocation &call, const std::string &action, const Fields &request,
                    bool &exists)
{
    try {
        return preview(call, action, request);
    } catch (const Stop &stop) {
        exists = stop.status != 404;
        if (exists && stop.exitCode != ExitCode::NothingToDo)
            throw;
        return {};
    }
}

void takeWarnings(Change &change, const Document &plan)
{
    for (const Document &warning : plan["warnings"].children())
        change.differences.push_back("Warning: " + warning["text"].text());
}

Change planQueue(Invocation &call, const Document &document)
{
    refuseStrangers(document, "apiVersion kind name namespace task config");
    Change change{.title = "queue " + document["name"].text(), .path = "configure"};
    change.body.set("queue", document["name"].text())
        .copy(document, "namespace task")
        .setJson("options", document["config"]->isAbsent() ? "{}" : document["config"].json());
    const Document body = change.body.document();
    const QueueChange wanted = orStop(QueueChange::parse(*body));
    if (!wanted.warnings.empty())
        throw Stop{ExitCode::Usage, wanted.warnings.front()};

    Fields request;
    request.set("queue", wanted.queue)
        .set("namespace", wanted.namespaceLabel.value_or(""))
        .set("task", wanted.taskLabel.value_or(""))
        .setJson("options", wanted.optionsJson);
    bool exists = true;
    Document plan = tryPreview(call, "configureQueue", request, exists);
    if (!exists)
        plan = preview(call, "createQueue", request);
    if (!plan->isMissing())
        change.verb = exists ? "configure" : "create";
    for (const Document &effect : plan["effects"].children())
        change.differences.push_back(effect["label"].text() + ": " + effect["text"].text());
    takeWarnings(change, plan);
    change.losesMessages = plan["destructive"].isTrue();
    return change;
}

Change planGroup(Invocation &call, const Document &document, const std::set<std::string> &titles)
{
    refuseStrangers(document, "apiVersion kind name queue seek-to");
    const std::string group = document["name"].text();
    const std::string queue = document["queue"].text();
    const std::string to = document["seek-to"].text();
    if (queue.empty())
        throw Stop{ExitCode::Usage, "it needs a `queue`"};
    Change change{.title = "group " + group + " on " + queue,
                  .path = "consumer-groups/" + percentEncoded(group) + "/queues/"
                          + percentEncoded(queue) + "/seek"};
    if (to.empty())
        return change;

    Fields request;
    request.set("queue", queue).set("group", group);
    Fields pop = Fields().set("consumerGroup", group).set("batch", 1);
    if (to == "now" || to == "end") {
        request.set("to", "end");
        change.body.setJson("toEnd", "true");
        pop.set("subscriptionMode", "new");
    } else {
        const std::string time = call.time(to, "seek-to");
        request.set("time", time);
        change.body.set("timestamp", time);
        pop.set("subscriptionFrom", time);
    }
    change.firstPop = "pop/queue/" + percentEncoded(queue) + pop.query();
    bool exists = true;
    const Document plan = tryPreview(call, "seek", request, exists);
    if (!exists && !titles.contains("queue " + queue))
        call.cell().get("resources/queues/" + percentEncoded(queue), Fields().set("limit", 1));
    change.verb = "seek";
    change.differences.push_back(plan->isMissing() ? "Starts at: " + to : plan["summary"].text());
    takeWarnings(change, plan);
    return change;
}

std::vector<Change> planAll(Invocation &call)
{
    Faults faults(call.text("file"));
    std::vector<Record> records = readYaml(readText(call.text("file")), faults);
    std::ranges::stable_partition(
        records, [](const Record &record) { return record.value["kind"].text() == "Queue"; });
    std::vector<Change> changes;
    std::set<std::string> titles;
    for (const auto &[line, document] : records) {
        const std::string kind = document["kind"].text();
        try {
            if (kind != "Queue" && kind != "ConsumerGroup")
                throw Stop{ExitCode::Usage, "`kind` must be Queue or ConsumerGroup"};
            changes.push_back(kind == "Queue" ? planQueue(call, document)
                                              : planGroup(call, document, titles));
            if (!titles.insert(changes.back().title).second)
                faults.add(line, "the " + changes.back().title + " is described twice");
        } catch (const Stop &stop) {
            if (stop.exitCode != ExitCode::Usage && stop.status != 400 && stop.status != 404)
                throw;
            faults.add(line, stop.message);
        }
    }
    faults.refuseIfAny();
    if (changes.empty())
        throw Stop{ExitCode::NothingToDo, "the file describes nothing"};
    return changes;
}

std::string diff(const Output &output, const std::vector<Change> &changes)
{
    std::string text;
    for (const Change &change : changes) {
        if (change.verb == "none")
            text += "  " + harmless(change.title) + " is unchanged\n";
        else if (change.verb == "create")
            text += output.painted("+ " + change.title, "ok") + '\n';
        else
            text += output.painted("~ " + change.title, "warning") + '\n';
        for (const std::string &difference : change.differences)
            text += "    " + harmless(difference) + '\n';
    }
    return text;
}

void make(Cell &cell, const Change &change)
{
    try {
        cell.post(change.path, change.body);
    } catch (const Stop &stop) {
        if (stop.status != 404 || change.firstPop.empty())
            throw;
        // A queue without partitions has no cursor to move, but an empty pop subscribes the group.
        // Should a message have come meanwhile, the seek works now, and ends its lease.
        if (cell.send({.target = change.firstPop})["messages"]->size() > 0)
            cell.post(change.path, change.body);
    }
}

void carryOut(Invocation &call, const std::vector<Change> &changes)
{
    if (std::ranges::any_of(changes, &Change::losesMessages))
        confirm(call, "Retention would delete messages at once.");
    else if (isTerminal(Stream::Input) && isTerminal(Stream::Errors))
        confirm(call, "");
    else
        confirmInProduction(call, "");

    for (std::size_t done = 0; done < changes.size(); ++done) {
        try {
            make(call.cell(), changes[done]);
        } catch (Stop &stop) {
            stop.message = changes[done].title + ": " + stop.message + ". The first "
                           + std::to_string(done) + " of " + counted(std::ssize(changes), "change")
                           + " had been made";
            throw;
        }
    }
}

ExitCode applyFile(Invocation &call)
{
    std::vector<Change> changes = planAll(call);
    if (call.output().isForPeople())
        print(diff(call.output(), changes));
    else if (!call.flag("quiet"))
        std::cerr << diff(call.output(), changes);

    std::vector<std::string> rows;
    for (const Change &change : changes) {
        std::vector<std::string> differences;
        std::ranges::transform(change.differences, std::back_inserter(differences), jsonString);
        rows.push_back(Fields()
                           .set("target", change.title)
                           .set("change", change.verb)
                           .setJson("differences", jsonArray(differences))
                           .json());
    }
    std::erase_if(changes, [](const Change &change) { return change.verb == "none"; });
    const bool applies = !call.flag("dry-run") && !changes.empty();
    if (applies)
        carryOut(call, changes);
    call.output().tell(applies ? "Made " + counted(std::ssize(changes), "change") + '.'
                               : "Nothing has changed.",
                       Fields()
                           .setJson("applied", applies ? "true" : "false")
                           .setJson("changes", jsonArray(rows))
                           .document());
    return ExitCode::Success;
}

} // namespace

void addApplyCommand(Commands &commands)
{
    commands.push_back(
        {"apply",
         "Make queues and groups match a file, showing the differences first",
         {{.names = "-f,--file", .help = "YAML or JSON; - is standard input", .isRequired = true},
          dryRunOption,
          yesOption},
         "lanectl apply -f queues.yaml --dry-run",
         applyFile,
         notes});
}

} // namespace laneway::cli
