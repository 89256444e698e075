#pragma once

#include "model/result.h"

#include <string>

namespace laneway {

/// Turns a level, or a list such as "warn,http=debug", into Qt's filter rules for the categories
/// laneway.*. An error says what was expected.
Result<std::string> logRulesFor(const std::string &levels);

/// Sends Qt's messages to standard error, each after its time, level and category.
void startLogging(const std::string &rules);

} // namespace laneway
