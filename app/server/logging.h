#pragma once

#include "model/result.h"

#include <QString>

#include <string>

namespace laneway {

/// Turns a level, or a list such as "warn,http=debug", into Qt's filter rules for the categories
/// laneway.*. An error says what was expected.
Result<std::string> logRulesFor(const std::string &levels);

/// A message after the time, its level and its category.
[[nodiscard]] QString logLine(QtMsgType type, const char *category, const QString &message);

/// Sends Qt's messages to standard error, each as a logLine() or as a JSON object.
void startLogging(const std::string &rules, bool isJson = false);

} // namespace laneway
