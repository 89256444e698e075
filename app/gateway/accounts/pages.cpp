#include "gateway/accounts/pages.h"

#include "gateway/accounts/browser.h"
#include "gateway/accounts/signer.h"
#include "model/json.h"

#include <QFile>

namespace laneway::gateway {
namespace {

constexpr const char *consoleLink = R"(<p><a href="/console">Go to the console</a></p>)";

std::string embedded(const char *name)
{
    QFile file(QStringLiteral(":/accounts/") + name);
    return file.open(QIODevice::ReadOnly) ? file.readAll().toStdString() : std::string();
}

/// With the consoles' colours as variables.
std::string styleSheet()
{
    const std::string json = embedded("resources/theme.json");
    const Result<JsonDocument> theme = JsonDocument::parse(json);
    const auto variables = [&theme](const std::string &scheme) {
        std::string rule = ":root{color-scheme:" + scheme;
        for (const JsonValue color : theme->root()["colors"][scheme])
            rule += ";--" + std::string(color.name()) + ':' + std::string(color.text());
        return rule + '}';
    };
    return variables("light") + "@media(prefers-color-scheme:dark){" + variables("dark") + '}'
           + embedded("app/gateway/accounts/pages.css");
}

/// For text, and for a value in double quotes.
std::string escaped(const std::string &text)
{
    return QString::fromStdString(text).toHtmlEscaped().toStdString();
}

std::string base64(const std::string &bytes)
{
    return QByteArray::fromStdString(bytes).toBase64().toStdString();
}

Reply page(const std::string &title, const std::string &content, const Complaint &complaint)
{
    static const std::string style = styleSheet();
    static const std::string logo = embedded("resources/icons/logo.svg");
    static const std::string policy =
        "default-src 'none'; img-src 'self' data:; style-src 'sha256-" + base64(sha256(style))
        + "'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'";

    std::string alert = escaped(complaint.text);
    if (!alert.empty()) {
        alert[0] = char(std::toupper(static_cast<unsigned char>(alert[0])));
        alert = R"(<p role="alert">)" + alert + ".</p>";
    }
    return {.status = complaint.status,
            .body = R"(<!doctype html><html lang="en"><head><meta charset="utf-8">)"
                    R"(<meta name="viewport" content="width=device-width,initial-scale=1">)"
                    R"(<link rel="icon" href="data:image/svg+xml;base64,)"
                    + base64(logo) + R"("><title>)" + escaped(title) + " · Laneway</title><style>"
                    + style + "</style></head><body><main><header>" + logo + "Laneway</header><h1>"
                    + escaped(title) + "</h1>" + alert + content + "</main></body></html>",
            .contentType = "text/html; charset=utf-8",
            // With `no-referrer`, a browser would post these forms with a null Origin.
            .headers = {{"Content-Security-Policy", policy}, {"Referrer-Policy", "same-origin"}}};
}

std::string input(const char *label, const std::string &attributes)
{
    return std::string("<label>") + label + "<input required " + attributes + "></label>";
}

std::string form(const std::string &action, const std::string &inputs, const char *verb)
{
    return R"(<form method="post" action=")" + action + R"(">)" + inputs + "<button>" + verb
           + "</button></form>";
}

std::string signedInAs(const std::string &email)
{
    return "<p>You are signed in as <strong>" + escaped(email) + "</strong>.</p>";
}

} // namespace

Reply signInPage(const AccountOptions &options, const std::string &next, const std::string &email,
                 const Complaint &complaint)
{
    const std::string inputs =
        R"(<input type="hidden" name="next" value=")" + escaped(next) + R"(">)"
        + input("E-mail address",
                R"(name="email" inputmode="email" autocapitalize="none" spellcheck="false" )"
                R"(autocomplete="username" value=")"
                    + escaped(email) + (email.empty() ? R"(" autofocus)" : R"(")"))
        + input("Password", std::string(R"(name="password" type="password" )")
                                + R"(autocomplete="current-password")"
                                + (email.empty() ? "" : " autofocus"));
    const auto button = [&next](const ProviderOptions &provider, const std::string &name,
                                const char *title) {
        return provider.clientId.empty()
                   ? std::string()
                   : R"(<a class="provider" href="/auth/)" + name + '?'
                         + formEncoded({{"next", next}}) + R"(">Continue with )" + title + "</a>";
    };
    return page("Sign in",
                form("/auth/login", inputs, "Sign in") + button(options.google, "google", "Google")
                    + button(options.github, "github", "GitHub")
                    + "<p>For an account or a new password, ask whoever runs this gateway.</p>",
                complaint);
}

Reply passwordPage(const std::string &email, const Complaint &complaint)
{
    const std::string inputs =
        R"(<input hidden autocomplete="username" value=")" + escaped(email) + R"(">)"
        + input("Current password", R"(name="current_password" type="password" )"
                                    R"(autocomplete="current-password" autofocus)")
        + input("New password, of at least 10 characters",
                R"(name="new_password" type="password" autocomplete="new-password" minlength="10")")
        + input("New password again",
                R"(name="repeated_password" type="password" autocomplete="new-password")");
    return page("Change your password",
                signedInAs(email) + form("/auth/password", inputs, "Change password") + consoleLink,
                complaint);
}

Reply devicePage(const std::string &email, const Complaint &complaint)
{
    const std::string code = input(
        "The code that it shows",
        R"(name="code" placeholder="XXXX-XXXX" autocomplete="off" spellcheck="false" autofocus)");
    return page("Sign a program in",
                signedInAs(email)
                    + "<p>The program will be able to do all that you can. Enter only a code from "
                      "your own lanectl or desktop console, never one that someone sent you.</p>"
                    + form("/auth/device/approve", code, "Sign it in"),
                complaint);
}

Reply noticePage(const std::string &title, const std::string &sentence)
{
    return page(title, "<p>" + escaped(sentence) + "</p>" + consoleLink, {});
}

} // namespace laneway::gateway
