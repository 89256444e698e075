#include "cli/signin.h"

#include "auth/token.h"
#include "cli/contexts.h"
#include "cli/input.h"

#include <iostream>

namespace laneway::cli {
namespace {

/// Missing if the server is no gateway.
Document methodsOf(Cell &server)
{
    try {
        const Document methods = server.get("/auth/methods");
        return methods["password"]->isMissing() ? Document() : methods;
    } catch (const Stop &stop) {
        if (stop.status < 400 || stop.status >= 500)
            throw;
        return {};
    }
}

std::string withPassword(const Invocation &call, Cell &gateway)
{
    if (!call.has("email") && !isTerminal(Stream::Input))
        throw Stop{ExitCode::Usage, "say whose password it is with --email"};
    Fields body;
    body.set("email", call.has("email") ? call.text("email") : ask("E-mail address:"));
    body.set("password", readSecret(call, "password-file", "Password", false));
    try {
        return gateway.post("/auth/login", body)["token"].text();
    } catch (Stop &stop) {
        if (stop.status == 401)
            stop.message = "the e-mail address or the password is wrong";
        throw;
    }
}

std::string throughBrowser(Cell &gateway, const std::string &method)
{
    const Document begun = gateway.post("/auth/device", {});
    std::string path = begun["verification_path"].text();
    if (method != "browser")
        path = "/auth/" + method + Fields().set("next", path).query();
    std::cerr << harmless("Open " + gateway.url() + path + " and enter the code "
                          + begun["user_code"].text())
              << '\n';
    // The gateway ends the wait: it refuses a code that has expired.
    while (true) {
        rest(std::chrono::seconds(std::clamp<std::int64_t>(begun["interval"].integer(), 1, 30)));
        const Document reply =
            gateway.post("/auth/device/token", Fields().copy(begun, "device_code"));
        if (!reply["pending"].isTrue())
            return reply["token"].text();
    }
}

} // namespace

Option passwordFileOption()
{
    return {"--password-file", Kind::Text,
            "Holds the password (default a prompt, else standard input)"};
}

std::string readSecret(const Invocation &call, const std::string &fileKey, const std::string &title,
                       bool isNew)
{
    std::string secret;
    const std::string path = call.has(fileKey) ? call.text(fileKey) : "-";
    if (path == "-" && isTerminal(Stream::Input)) {
        secret = ask(title + ':', true);
        if (isNew && ask(title + " again:", true) != secret)
            throw Stop{ExitCode::Usage, "the two differ"};
    } else {
        secret = readText(path);
        while (secret.ends_with('\n') || secret.ends_with('\r'))
            secret.pop_back();
    }
    if (secret.empty())
        throw Stop{ExitCode::Usage,
                   "nothing was given at the prompt, on standard input or in --" + fileKey};
    return secret;
}

bool isSessionToken(std::string_view token)
{
    const Result<Token> parsed = Token::parse(token, "auto");
    const Result<Document> claims = Document::parse(parsed ? parsed->claimsJson : "");
    return claims && (*claims)["iss"].text() == "laneway-gateway";
}

std::string signInMethod(const Invocation &call, Cell &server)
{
    if (call.has("method"))
        return call.text("method");
    if (call.has("email") || call.has("password-file"))
        return "password";
    const bool mayAsk = call.text("token").empty() && isTerminal(Stream::Input);
    return mayAsk && !methodsOf(server)->isMissing() ? "password" : "token";
}

std::string signIn(const Invocation &call, Cell &gateway, const std::string &method)
{
    const Document methods = methodsOf(gateway);
    if (methods->isMissing()) {
        throw Stop{ExitCode::Usage, gateway.url()
                                        + " is no gateway, and a broker takes tokens only; "
                                          "`lanectl token` makes one"};
    }
    if (!methods[method == "browser" ? "device" : method].isTrue())
        throw Stop{ExitCode::Usage, "this gateway does not offer sign-in with " + method};
    return method == "password" ? withPassword(call, gateway) : throughBrowser(gateway, method);
}

std::string chooseCluster(const Invocation &call, const Document &me, const std::string &former)
{
    const std::vector<Document> clusters = me["clusters"].children();
    const auto slugOf = [&clusters](const std::string &name) {
        const auto found = std::ranges::find_if(clusters, [&name](const Document &cluster) {
            return cluster["slug"].text() == name || cluster["id"].text() == name;
        });
        return found == clusters.end() ? "" : (*found)["slug"].text();
    };
    const std::string email = me["email"].text();
    if (const std::string given = givenCluster(call); !given.empty() && slugOf(given).empty())
        throw Stop{ExitCode::AccessDenied, email + " has no role on a cluster named " + given};
    if (clusters.empty()) {
        call.note("Signed in as " + email + ", who has no role on any cluster yet.");
        return {};
    }
    std::string chosen;
    for (const std::string &name :
         {givenCluster(call), former, me["cluster"].text(), clusters.front()["slug"].text()})
        chosen = chosen.empty() ? slugOf(name) : chosen;
    call.note("Signed in as " + email + ", on the cluster " + chosen
              + (clusters.size() > 1 ? ". `lanectl clusters` lists the others." : "."));
    return chosen;
}

} // namespace laneway::cli
