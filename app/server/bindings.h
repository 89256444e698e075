#pragma once

#include "model/text.h"
#include "server/settingstable.h"

/// The kinds of value that settings have. An error follows the words "must be".
namespace laneway::bindings {

inline constexpr std::int64_t mebibyte = 1 << 20;
inline constexpr std::int64_t dayMs = 86'400'000;
inline constexpr std::int64_t maxPort = 65535;

using Check = Result<> (*)(const std::string &);

Result<std::int64_t> integerBetween(const std::string &text, std::int64_t min, std::int64_t max);
Result<> checkPort(const std::string &text);
Result<> checkName(const std::string &text);
Result<> checkWebUrl(const std::string &text);

/// The user counts in multiples of `unit`.
template <typename Field, typename Unit = std::int64_t>
Binding number(Field &field, std::int64_t min, std::int64_t max, Unit unit = 1)
{
    return {"N", std::to_string(field / unit),
            [&field, min, max, unit](const std::string &text) -> Result<> {
                const Result<std::int64_t> value = integerBetween(text, min, max);
                if (!value)
                    return value.error();
                field = Field(*value * unit);
                return Done{};
            }};
}

template <typename Field>
Binding boolean(Field &field, const char *defaultValue)
{
    return {"", defaultValue, [&field](const std::string &text) -> Result<> {
                const std::optional<bool> value = parseBool(trimmed(text));
                if (!value)
                    return Error::invalid("true or false");
                const bool isOn = *value;
                field = isOn;
                return Done{};
            }};
}

Binding boolean(bool &field);
/// Keeps the text as it is, if `check` accepts it.
Binding text(std::string &field, const char *placeholder, const char *defaultValue = "",
             Check check = nullptr);
/// The same setting as text(), read from a file. It must follow that one in the table.
Binding textFile(std::string &field, Check check = nullptr);
Binding word(std::string &field, Check check = nullptr);
Binding address(QHostAddress &field);
/// A file of certificate authorities, or their PEM text.
Binding rootCertificate(std::string &path);
Binding logLevel(std::string &rules);

} // namespace laneway::bindings
