#include "cli/writes.h"

#include "cli/interrupt.h"
#include "cli/table.h"

#include <algorithm>
#include <iostream>

namespace laneway::cli {
namespace {

constexpr std::chrono::milliseconds pollInterval(200);

std::string effectLines(const Document &change)
{
    std::vector<TableRow> rows;
    for (const Document &effect : change["effects"].children())
        rows.push_back({"  " + harmless(effect["label"].text()), harmless(effect["text"].text())});
    return formatTable(rows, 2);
}

std::string warningLines(const Output &output, const Document &plan)
{
    std::string text;
    for (const Document &warning : plan["warnings"].children()) {
        text +=
            output.painted("Warning:", "warning") + ' ' + harmless(warning["text"].text()) + '\n';
        if (!warning["fix"]->isAbsent())
            text += "  Try: " + harmless(commandFor(warning["fix"])) + '\n';
    }
    return text;
}

std::string describe(const Output &output, const Document &plan)
{
    const std::string note = harmless(plan["note"].text());
    return output.painted(plan["title"].text(), "") + '\n' + harmless(plan["summary"].text()) + '\n'
           + effectLines(plan) + (note.empty() ? "" : note + '\n') + warningLines(output, plan);
}

std::string shellWord(const std::string &text)
{
    const bool isPlain = !text.empty() && std::ranges::all_of(text, [](unsigned char sign) {
        return std::isalnum(sign) || std::string_view("_-.:/@+").find(sign) != std::string::npos;
    });
    std::string word;
    for (const char sign : text)
        word += sign == '\'' ? "'\\''" : std::string(1, sign);
    return isPlain ? word : '\'' + word + '\'';
}

bool canExpress(const Command &command, const Document &request)
{
    // Such a request opens a form in the consoles, and changes nothing as it stands.
    if (command.action.empty()
        || (command.action == "configureQueue" && request["options"]->isAbsent()))
        return false;
    return std::ranges::all_of(request.children(), [&command](const Document &member) {
        return member.name() == "action"
               || std::ranges::any_of(command.options, [&member](const Option &option) {
                      return option.field.substr(0, option.field.find('.')) == member.name();
                  });
    });
}

} // namespace

Command acting(const std::string &action, Command command)
{
    command.action = action;
    command.options = command.options + actionOptions;
    if (!command.run)
        command.run = [](Invocation &call) { return act(call, call.fields()); };
    return command;
}

Document preview(Invocation &call, const std::string &action, Fields request)
{
    return call.cell().post("ops/previews", request.set("action", action));
}

ExitCode showPreview(Invocation &call, const std::string &action, const Fields &request)
{
    const Document plan = preview(call, action, request);
    if (call.output().isForPeople())
        print(describe(call.output(), plan) + "This was a dry run: nothing has changed.\n");
    else
        call.output().show(plan);
    return ExitCode::Success;
}

ExitCode act(Invocation &call, const Fields &request, bool alwaysAsks)
{
    if (call.flag("dry-run"))
        return showPreview(call, call.command().action, request);

    const Document plan = preview(call, call.command().action, request);
    const std::string word = plan["confirm"].text();
    const bool asks = !call.flag("yes")
                      && (alwaysAsks || plan["destructive"].isTrue() || !word.empty()
                          || !call.productionName().empty());
    if (asks) {
        std::cerr << describe(call.output(), plan);
        confirm(call, "", word.empty() ? "yes" : word);
    } else if (!call.flag("quiet")) {
        std::cerr << warningLines(call.output(), plan);
    }

    Fields order;
    order.set("previewId", plan["id"].text()).copy(plan, "confirm");
    if (call.has("reason"))
        order.set("reason", call.text("reason"));
    catchInterrupts();
    Document operation;
    try {
        operation = call.cell().post("ops/operations", order);
    } catch (Stop &stop) {
        if (stop.status == 0 || stop.status >= 500)
            stop.message +=
                "; it may have started: see `lanectl operations get " + plan["id"].text() + '`';
        throw;
    }
    return follow(call, operation);
}

ExitCode follow(Invocation &call, Document operation)
{
    const std::string id = operation["id"].text();
    try {
        Progress progress("done", !call.flag("quiet"));
        while (operation["state"].text() == "running" && !call.flag("no-wait")) {
            progress.show(operation["done"].integer(), operation["total"].integer());
            rest(pollInterval);
            operation = call.cell().get("ops/operations/" + id);
        }
    } catch (Stop &stop) {
        stop.message +=
            "; the operation goes on. Stop it with `lanectl operations cancel " + id + '`';
        throw;
    }

    const std::string state = operation["state"].text();
    const std::string detail = operation["detail"].text();
    const bool isWell = state == "done" || state == "running";
    if (call.output().isForPeople()) {
        print(harmless(operation["title"].text()) + ": "
              + call.output().painted(state, isWell ? "ok" : "critical") + '\n'
              + harmless(detail.empty() ? operation["summary"].text() : detail) + '\n'
              + effectLines(operation));
        if (state == "running")
            call.note("To follow it: lanectl operations wait " + id);
        else if (operation["undoable"].isTrue())
            call.note("To take it back: lanectl undo " + id);
    } else {
        call.output().show(operation);
    }
    if (isWell)
        return ExitCode::Success;
    throw Stop{ExitCode::Failure,
               "the operation ended as " + state + " after " + operation["done"].text() + " of "
                   + operation["total"].text() + (detail.empty() ? "" : ": " + detail)};
}

void confirm(Invocation &call, const std::string &consequence, const std::string &word)
{
    if (call.flag("yes"))
        return;
    const std::string production = call.productionName();
    if (!consequence.empty())
        std::cerr << harmless(consequence) << '\n';
    if (!production.empty())
        std::cerr << harmless(production) << " is a production cell.\n";
    if (!isTerminal(Stream::Input) || !isTerminal(Stream::Errors))
        throw Stop{ExitCode::Usage, "nothing has changed; add --yes to go ahead"};
    if (ask("Type " + word + " to go ahead:") != word)
        throw Stop{ExitCode::Usage, "nothing has changed"};
}

void confirmInProduction(Invocation &call, const std::string &consequence)
{
    if (!call.productionName().empty())
        confirm(call, consequence);
}

std::string commandFor(const Document &fix)
{
    const Document request = fix["request"];
    const auto command =
        std::ranges::find(allCommands(), request["action"].text(), &Command::action);
    if (command == allCommands().end() || !canExpress(*command, request))
        return fix["label"].text();

    std::string line = "lanectl " + command->name;
    std::vector<std::string> used;
    for (const Option &option : command->options) {
        const Document value = option.field.empty() ? Document() : request.at(option.field);
        const std::string name = option.isPositional() ? " " : ' ' + option.title() + ' ';
        if (std::ranges::count(used, option.key()) > 0)
            continue;
        used.push_back(option.key());
        if (value->isAbsent()) {
            line += option.isMandatory() ? name + '<' + option.key() + '>' : "";
        } else if (option.kind == Kind::Flag) {
            line += ' ' + option.title() + (value.isTrue() ? "" : "=false");
        } else {
            for (const Document &each : value->isArray() ? value.children() : std::vector{value})
                line += name + shellWord(each.text());
        }
    }
    return line;
}

} // namespace laneway::cli
