// Commands that say what is wrong.

#include "cli/reads.h"
#include "cli/writes.h"

namespace laneway::cli {
namespace {

std::string fixLine(const Document &fix)
{
    return fix->isAbsent() ? "" : "  Try: " + harmless(commandFor(fix)) + '\n';
}

std::string describeFinding(const Output &output, const Document &finding)
{
    const std::string severity = finding["severity"].text();
    std::string text =
        output.painted(severity, severity) + "  " + harmless(finding["title"].text()) + '\n';
    for (const char *part : {"cause", "suggestion"}) {
        if (!finding[part].text().empty())
            text += "  " + harmless(finding[part].text()) + '\n';
    }
    return text + fixLine(finding["fix"]);
}

ExitCode doctor(Invocation &call)
{
    std::vector<std::string> items;
    std::string text;
    bool isTroubled = false;
    call.cell().forEach("ops/findings", call.fields(), 0, [&](const Document &finding) {
        items.push_back(finding.json());
        text += (text.empty() ? "" : "\n") + describeFinding(call.output(), finding);
        isTroubled |= finding["severity"].text() != "info";
    });
    if (call.output().isForPeople())
        print(text.empty() ? "Nothing needs attention.\n" : text);
    else
        call.output().show(Fields().setJson("items", jsonArray(items)).document(), {"items"});
    return isTroubled && call.flag("check") ? ExitCode::Failure : ExitCode::Success;
}

/// The group's verdict on one queue, its partitions that lag, and what a pop would get now from
/// the first that is in trouble, or else from the queue.
Document examine(Invocation &call, const Document &group)
{
    const Fields scope = Fields().copy(group, "queue group");
    Fields worst = scope;
    bool hasTrouble = false;
    std::vector<std::string> partitions;
    call.cell().forEach(
        "ops/group-partitions", scope, call.integer("limit"), [&](const Document &row) {
            if (row.at("why.state").text() != "caughtUp")
                partitions.push_back(row.json());
            const std::string tone = row.at("why.tone").text();
            if ((tone == "critical" || tone == "warning") && !std::exchange(hasTrouble, true))
                worst.copy(row, "partition");
        });
    return Fields(scope)
        .copy(group, "verdict lag lagSeconds laggingPartitions workers states")
        .setJson("partitions", jsonArray(partitions))
        .setJson("nextPop", call.cell().get("ops/empty-pop", worst).json())
        .document();
}

std::string describeGroup(const Output &output, const Document &report)
{
    const Document verdict = report["verdict"];
    const std::vector<Document> partitions = report["partitions"].children();
    std::string text = harmless(report["group"].text() + " on " + report["queue"].text()) + ": "
                       + output.painted(verdict["label"].text(), verdict["tone"].text()) + "\n  "
                       + harmless(verdict["detail"].text())
                       + "\n  Next pop: " + harmless(report.at("nextPop.text").text()) + '\n';
    // A lease is how work gets done, and no reason to interfere.
    if (report.at("nextPop.reason").text() != "leased")
        text += fixLine(report.at("nextPop.fix"));
    if (!partitions.empty()) {
        text += '\n'
                + output.table(partitions, "PARTITION=partition LAG=lag SECONDS=lagSeconds "
                                           "STATE=why.label WHY=why.detail +ERROR=lastError");
    }
    if (const auto more = report["laggingPartitions"].integer() - std::ssize(partitions); more > 0)
        text += "and " + counted(more, "more partition") + "; see --limit\n";
    return text;
}

ExitCode why(Invocation &call)
{
    std::vector<Document> groups;
    if (call.has("queue")) {
        groups.push_back(call.cell().get("ops/group", call.fields()));
    } else {
        call.cell().forEach("ops/groups", {}, 0, [&](const Document &group) {
            if (group["group"].text() == call.text("group"))
                groups.push_back(group);
        });
    }
    if (groups.empty())
        throw Stop{ExitCode::Failure, "no queue has a group named " + call.text("group")};

    std::vector<std::string> items;
    std::string text;
    for (const Document &group : groups) {
        const Document report = examine(call, group);
        items.push_back(report.json());
        text += (text.empty() ? "" : "\n") + describeGroup(call.output(), report);
    }
    if (call.output().isForPeople())
        print(text);
    else
        call.output().show(Fields().setJson("items", jsonArray(items)).document(), {"items"});
    return ExitCode::Success;
}

} // namespace

void addDiagnosisCommands(Commands &commands)
{
    commands.push_back({"doctor",
                        "Say what needs attention, worst first, and what to try",
                        {{"--check", Kind::Flag, "Exit with 2 on a warning or worse"},
                         {"--snoozed", Kind::Flag, "Show the snoozed findings", "snoozed"}},
                        "lanectl doctor\nlanectl doctor --check -o ndjson",
                        doctor});
    commands.push_back(
        {"why",
         "Explain why a group's partitions are not moving",
         {groupArgument,
          {"[QUEUE]", Kind::Text, "Only on this queue", "queue"},
          {"-n,--limit", Kind::Integer, "Most partitions a queue; 0 for all", "", "20"}},
         "lanectl why billing\nlanectl why billing orders -o wide",
         why});
    commands.push_back(
        acting("snooze", {"snooze",
                          "Hide a finding for a while",
                          {{"FINDING", Kind::Text, "Its id in doctor -o json", "findingId"},
                           {"--until", Kind::Time, "Without it, wake it now", "until"}},
                          "lanectl snooze \"$FINDING\" --until 'in 2h'"}));
}

} // namespace laneway::cli
