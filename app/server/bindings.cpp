#include "server/bindings.h"

#include "auth/secretfile.h"
#include "server/databaseaddress.h"
#include "server/logging.h"

#include <QUrl>

namespace laneway::bindings {

Result<std::int64_t> integerBetween(const std::string &text, std::int64_t min, std::int64_t max)
{
    const std::optional<std::int64_t> value = parseInteger(trimmed(text));
    if (value && *value >= min && *value <= max)
        return *value;
    return Error::invalid("a whole number from " + std::to_string(min) + " to "
                          + std::to_string(max));
}

Binding boolean(bool &field)
{
    return boolean(field, field ? "true" : "false");
}

Binding text(std::string &field, const char *placeholder, const char *defaultValue, Check check)
{
    return {placeholder, defaultValue, [&field, check](const std::string &value) {
                field = value;
                return check ? check(value) : Done{};
            }};
}

Result<> checkPort(const std::string &text)
{
    const Result<std::int64_t> port = integerBetween(text, 1, maxPort);
    return port ? Result<>(Done{}) : port.error();
}

Result<> checkName(const std::string &text)
{
    if (!isUtf8(text) || hasControlCharacter(text))
        return Error::invalid("UTF-8 text without control characters");
    return Done{};
}

Binding textFile(std::string &field, Check check)
{
    return {"FILE", "", [&field, check](const std::string &path) -> Result<> {
                if (!field.empty())
                    return Error::invalid("left out when the value itself is given");
                const Result<std::string> content = readSecretFile(path);
                if (!content)
                    return content.error();
                field = *content;
                if (const Result<> checked = check ? check(field) : Done{}; !checked)
                    return Error::invalid("a file that holds " + checked.error().message);
                return Done{};
            }};
}

Binding word(std::string &field, Check check)
{
    return text(field, "NAME", field.c_str(), check);
}

Result<> checkWebUrl(const std::string &text)
{
    const QUrl url(QString::fromStdString(text), QUrl::StrictMode);
    if ((url.scheme() != "https" && url.scheme() != "http") || url.host().isEmpty())
        return Error::invalid("an https or http URL");
    return Done{};
}

Binding address(QHostAddress &field)
{
    return {"ADDRESS", field.toString().toStdString(),
            [&field](const std::string &text) -> Result<> {
                if (!field.setAddress(text == "localhost" ? "127.0.0.1" : text.c_str()))
                    return Error::invalid("an IP address, such as 127.0.0.1 or 0.0.0.0");
                return Done{};
            }};
}

Binding rootCertificate(std::string &path)
{
    return {"FILE", "", [&path](const std::string &text) -> Result<> {
                const Result<std::string> file = rootCertificateFile(text);
                if (!file)
                    return file.error();
                path = *file;
                return Done{};
            }};
}

Binding logLevel(std::string &rules)
{
    constexpr const char *defaultLevel = "info";
    rules = *logRulesFor(defaultLevel);
    return {"LEVEL", defaultLevel, [&rules](const std::string &text) -> Result<> {
                const Result<std::string> parsed = logRulesFor(text);
                if (!parsed)
                    return parsed.error();
                rules += *parsed;
                return Done{};
            }};
}

} // namespace laneway::bindings
