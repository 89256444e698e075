#pragma once

#include "server/settings.h"

#include <functional>

namespace laneway {

/// Connects a setting to its field.
struct Binding {
    /// Stands for the value in the help. Empty for a switch, whose flag needs no value.
    std::string placeholder;
    /// As a user would write it; empty if there is none.
    std::string defaultValue;
    /// Stores the value. An error says what was expected, to follow the words "must be".
    std::function<Result<>(const std::string &)> assign;
};

struct Setting {
    std::string flag;
    /// The first that is set wins.
    std::vector<std::string> variables;
    Binding binding;
    std::string help;
    bool secret = false;
};

/// Gives each setting its value from the command line, or else from the environment, which holds no
/// empty values. If the command line asks only for the help or the version, returns that instead.
Result<std::string> readTable(const std::vector<Setting> &table, const std::string &command,
                              const std::string &description,
                              const std::vector<std::string> &arguments,
                              const Environment &environment);

/// Every setting, bound to the fields of `settings`, whose present values are the defaults.
[[nodiscard]] std::vector<Setting> settingsTable(Settings &settings);

} // namespace laneway
