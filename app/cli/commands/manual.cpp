// Shell completion and the man page, both from the table of commands.

#include "cli/invocation.h"

#include <algorithm>

namespace laneway::cli {
namespace {

// Each script asks lanectl for the words, so it never goes out of date.
const std::map<std::string, std::string> scripts{
    {"bash", R"sh(_lanectl() {
    mapfile -t COMPREPLY < <("$1" __complete "${COMP_WORDS[@]:1:COMP_CWORD}")
}
complete -o default -F _lanectl lanectl
)sh"},
    {"zsh", R"sh(#compdef lanectl
_lanectl() {
    local -a found
    found=(${(f)"$($words[1] __complete "${(@)words[2,CURRENT]}")"})
    if (( $#found )); then compadd -a found; else _files; fi
}
if [[ $funcstack[1] == _lanectl ]]; then _lanectl "$@"; else compdef _lanectl lanectl; fi
)sh"},
    {"fish", R"sh(function __lanectl_words
    set -l current (commandline -ct)
    lanectl __complete (commandline -opc)[2..] "$current"
end
complete -c lanectl -f -n '__lanectl_words | string length -q' -a '(__lanectl_words)'
)sh"},
};

const Option *optionNamed(const Options &options, const std::string &word)
{
    const auto found = std::ranges::find_if(options, [&word](const Option &option) {
        return !option.isPositional() && std::ranges::count(split(option.names, ','), word) > 0;
    });
    return found == options.end() ? nullptr : &*found;
}

/// The last words of the commands directly under `parent`, which is empty for the program.
std::vector<std::string> subcommandsOf(const std::string &parent)
{
    std::vector<std::string> names;
    for (const Command &command : allCommands()) {
        const std::vector<std::string> path = split(command.name, ' ');
        if (parent == (path.size() > 1 ? path.front() : ""))
            names.push_back(path.back());
    }
    return names;
}

std::string roff(std::string_view text)
{
    std::string escaped = "\\&";
    for (const char sign : text) {
        const std::size_t special = std::string_view("\\-'`\n").find(sign);
        constexpr std::array spellings{"\\e", "\\-", "\\(aq", "\\(ga", "\n\\&"};
        escaped += special < spellings.size() ? spellings.at(special) : std::string(1, sign);
    }
    return escaped + '\n';
}

std::string optionList(const Options &options)
{
    std::string text;
    for (const Option &option : options) {
        std::string names;
        for (const std::string &name : split(option.names, ','))
            names += (names.empty() ? "" : ", ") + name;
        text += ".TP\n.B " + roff(names + ' ' + option.placeholder()) + roff(option.description());
    }
    return text;
}

std::string manPage()
{
    std::string page =
        ".TH LANECTL 1 \"\" \"Laneway " LANEWAY_VERSION "\"\n.SH NAME\nlanectl \\- "
        + std::string(programSummary)
        + "\n.SH SYNOPSIS\n.B lanectl\nCOMMAND [ARGUMENT...] [OPTION...]\n.SH OPTIONS\n"
        + optionList(globalOptions()) + ".SH COMMANDS\n";
    for (const Command &command : allCommands()) {
        if (!command.run)
            continue;
        std::string usage = command.name;
        for (const Option &option : command.options)
            usage += option.isPositional() ? ' ' + option.names : "";
        page += ".SS " + roff(usage) + roff(command.summary + ".\n" + command.notes)
                + optionList(command.options) + ".PP\n.EX\n" + roff(command.examples) + ".EE\n";
    }
    return page + ".SH EXIT STATUS\n" + roff(exitCodeNotes);
}

ExitCode printScript(Invocation &call)
{
    print(scripts.at(call.text("shell")));
    return ExitCode::Success;
}

ExitCode printManPage(Invocation & /*call*/)
{
    print(manPage());
    return ExitCode::Success;
}

} // namespace

std::vector<std::string> completions(const std::vector<std::string> &words)
{
    const std::string last = words.empty() ? "" : words.back();
    std::string name;
    Options options = globalOptions();
    const Option *awaiting = nullptr;
    for (std::size_t index = 0; index + 1 < words.size(); ++index) {
        const std::string longer = name + (name.empty() ? "" : " ") + words[index];
        const auto command = std::ranges::find(allCommands(), longer, &Command::name);
        const Option *option = optionNamed(options, words[index]);
        // Bash makes a word of the sign in --name=value.
        if (awaiting != nullptr) {
            awaiting = words[index] == "=" ? awaiting : nullptr;
        } else if (option != nullptr) {
            awaiting = option->kind == Kind::Flag ? nullptr : option;
        } else if (command != allCommands().end()) {
            name = longer;
            options = command->options + globalOptions();
        }
    }

    std::vector<std::string> found;
    if (awaiting != nullptr) {
        found = awaiting->key() == "output" ? split("table wide json ndjson yaml raw", ' ')
                                            : awaiting->choices;
    } else if (last.starts_with('-')) {
        for (const Option &option : options)
            found.push_back(option.title());
        found.emplace_back("--help");
    } else {
        found = options.front().choices.empty() || !options.front().isPositional()
                    ? subcommandsOf(name)
                    : options.front().choices;
    }
    std::erase_if(found, [&last](const std::string &word) { return !word.starts_with(last); });
    return found;
}

void addManualCommands(Commands &commands)
{
    commands.push_back({"completion",
                        "Print a script that completes commands and options",
                        {{"SHELL", Kind::Text, "Your shell", "", "", {"bash", "zsh", "fish"}}},
                        "source <(lanectl completion bash)",
                        printScript});
    commands.push_back({"docs", "Print the man page", {}, "lanectl docs | man -l -", printManPage});
}

} // namespace laneway::cli
