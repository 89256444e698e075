#include "cli/commandline.h"

#include "cli/invocation.h"

#include <CLI/CLI.hpp>

#include <iostream>

namespace laneway {
namespace {

using namespace cli;

constexpr const char *firstExamples = R"(lanectl push orders --data '{"id":1}'
lanectl tail orders
lanectl doctor
lanectl seek billing orders --to '20m ago' --dry-run)";

std::string footer(const std::string &notes, const std::string &examples)
{
    std::string text = notes.empty() ? "Examples:" : notes + "\n\nExamples:";
    for (const std::string &line : split(examples, '\n'))
        text += "\n  " + line;
    return text;
}

void declare(CLI::App &parser, const Options &options)
{
    for (const Option &option : options) {
        const std::string help = option.description();
        CLI::Option *declared =
            option.kind == Kind::Flag
                ? parser.add_flag(option.names, help)
                : parser.add_option(option.isPositional() ? option.title() : option.names,
                                    CLI::callback_t(), help);
        declared->type_name(option.placeholder())->required(option.isMandatory());
        if (!option.isPositional())
            declared->take_all();
    }
}

void collect(const CLI::App &parser, const Options &options, Values &values)
{
    for (const Option &option : options) {
        for (const std::string &value : parser.get_option(option.title())->results())
            values[option.key()].push_back(value);
    }
}

/// In the reverse order that CLI11 wants. As in queenctl, `-o=json` is `-o json`.
std::vector<std::string> forParser(const std::vector<std::string> &words)
{
    std::vector<std::string> reversed(words.rbegin(), words.rend());
    for (std::string &word : reversed) {
        if (word.size() > 3 && word[0] == '-' && word[1] != '-' && word[2] == '=')
            word.erase(2, 1);
    }
    return reversed;
}

ExitCode run(const Command &command, Values values)
{
    try {
        Invocation invocation(command, std::move(values));
        return command.run(invocation);
    } catch (const Stop &stop) {
        const bool isSilent =
            stop.message.empty()
            || (stop.exitCode == ExitCode::NothingToDo && !isTerminal(Stream::Errors));
        if (isSilent)
            return stop.exitCode;
        std::string message = stop.message;
        for (const Option &option : command.options) {
            if (!stop.field.empty() && option.field == stop.field && !option.isPositional())
                message += " (see " + option.title() + ")";
        }
        return reportFailure(stop.exitCode, message);
    }
}

} // namespace

int runCommandLine(int argc, const char *const *argv)
{
    std::vector<std::string> words(argv + 1, argv + argc);
    if (!words.empty() && words.front() == "__complete") {
        for (const std::string &word : completions({words.begin() + 1, words.end()}))
            std::cout << word << '\n';
        return 0;
    }
    if (!words.empty() && words.front() == "help") {
        words.erase(words.begin());
        words.emplace_back("--help");
    }

    CLI::App program(std::string(programSummary), "lanectl");
    program.fallthrough()->require_subcommand(0, 1);
    program.set_version_flag("--version", "lanectl " LANEWAY_VERSION);
    program.footer(footer(std::string(exitCodeNotes), firstExamples));
    declare(program, globalOptions());

    std::map<std::string, CLI::App *> parsers{{"", &program}};
    for (const Command &command : allCommands()) {
        const std::vector<std::string> path = split(command.name, ' ');
        CLI::App *parser = parsers.at(path.size() > 1 ? path.front() : "")
                               ->add_subcommand(path.back(), command.summary);
        parser->require_subcommand(0, 1)->footer(
            (command.run ? footer(command.notes, command.examples) + "\n\n" : "")
            + "`lanectl --help` lists the options that every command takes.");
        declare(*parser, command.options);
        parsers[command.name] = parser;
    }

    try {
        program.parse(forParser(words));
    } catch (const CLI::Success &helpOrVersion) {
        return program.exit(helpOrVersion);
    } catch (const CLI::ParseError &error) {
        return int(reportFailure(ExitCode::Usage, error.what() + std::string(" (see --help)")));
    }

    for (const Command &command : allCommands()) {
        const CLI::App &parser = *parsers.at(command.name);
        if (!command.run || !parser.parsed())
            continue;
        Values values;
        collect(program, globalOptions(), values);
        collect(parser, command.options, values);
        return int(run(command, std::move(values)));
    }
    std::cerr << program.help();
    return int(ExitCode::Usage);
}

} // namespace laneway
