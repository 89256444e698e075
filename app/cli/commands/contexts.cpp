// Commands about saved connections and their tokens.

#include "cli/contexts.h"

#include "cli/input.h"
#include "cli/invocation.h"
#include "model/text.h"

#include <QFileInfo>
#include <QUuid>

namespace laneway::cli {
namespace {

const Option nameArgument{"NAME", Kind::Text, "The context"};

/// The profile to change: the saved one, or a new one that starts as `context` is.
Profile editable(const Invocation &call, const Context &context)
{
    if (!queenFileOf(call).empty())
        throw Stop{ExitCode::Usage,
                   "queenctl's file is only read; leave out --config and its variable"};
    Profile profile = context.profile;
    if (profile.id.isEmpty())
        profile.id = QUuid::createUuid().toString(QUuid::WithoutBraces);
    if (!call.text("server").empty())
        profile.addresses = QString::fromStdString(call.text("server")).split(',');
    return profile;
}

Context foundOrNew(const Contexts &contexts, const std::string &name)
{
    Context fresh;
    fresh.profile.name = QString::fromStdString(name);
    return contexts.find(name).value_or(fresh);
}

/// An empty token removes the saved one.
void saveWithToken(Profile profile, const std::string &token)
{
    ProfileSecrets secrets = readSecrets(profile);
    secrets.token = QString::fromStdString(token);
    writeSecrets(profile, secrets);
    profile.hasSecrets = !secrets.isEmpty();
    orStop(ProfileStore().save(profile));
}

ExitCode listContexts(Invocation &call)
{
    const Contexts contexts(queenFileOf(call));
    std::vector<std::string> rows;
    for (const Context &context : contexts.all()) {
        const Profile &profile = context.profile;
        const std::string &reference = context.tokenReference;
        rows.push_back(
            Fields()
                .set("name", context.name())
                .set("server", profile.address().urls.join(',').toStdString())
                .setJson("current", context.name() == contexts.current() ? "true" : "false")
                .setJson("production", profile.isProduction ? "true" : "false")
                .set("token",
                     profile.hasSecrets ? "keychain" : reference.substr(0, reference.find(':')))
                .set("source", profile.id.isEmpty() ? "queenctl" : "laneway")
                .json());
    }
    call.output().show(Document::of(jsonArray(rows)),
                       {"", "NAME=name CURRENT=current SERVER=server TOKEN=token "
                            "PRODUCTION=production SOURCE=source"});
    return ExitCode::Success;
}

ExitCode showCurrent(Invocation &call)
{
    const std::string name = Contexts(queenFileOf(call)).current();
    if (name.empty())
        throw Stop{ExitCode::NothingToDo, "no context is current"};
    print(harmless(name) + '\n');
    return ExitCode::Success;
}

ExitCode setContext(Invocation &call)
{
    const Contexts contexts(queenFileOf(call));
    Profile profile = editable(call, foundOrNew(contexts, call.text("name")));
    if (profile.addresses.isEmpty())
        throw Stop{ExitCode::Usage, "a new context needs --server"};
    if (call.has("insecure"))
        throw Stop{ExitCode::Usage,
                   "--insecure is not saved; trust the certificate with --ca-file"};
    if (call.has("ca-file")) {
        const QString path = QString::fromStdString(call.text("ca-file"));
        profile.caFile = path.isEmpty() ? path : QFileInfo(path).absoluteFilePath();
    }
    if (call.has("proxy"))
        profile.proxy = QString::fromStdString(call.text("proxy"));
    if (call.has("production"))
        profile.isProduction = call.flag("production");
    orStop(ProfileStore().save(profile));
    if (contexts.all().empty())
        Contexts::use(Context{profile});
    call.note("Saved " + call.text("name") + '.');
    if (!call.text("token").empty())
        saveWithToken(profile, call.text("token"));
    return ExitCode::Success;
}

ExitCode useContext(Invocation &call)
{
    const Context context = Contexts(queenFileOf(call)).named(call.text("name"));
    if (!queenFileOf(call).empty())
        throw Stop{ExitCode::Usage, "queenctl's file is only read; choose with --context"};
    Contexts::use(context);
    call.note("Now using " + context.name() + '.');
    return ExitCode::Success;
}

ExitCode deleteContext(Invocation &call)
{
    const Contexts contexts(queenFileOf(call));
    const Context context = contexts.named(call.text("name"));
    if (context.profile.id.isEmpty())
        throw Stop{ExitCode::Usage, context.name() + " is in queenctl's file, which is only read"};
    orStop(ProfileStore().remove(context.profile.id));
    if (contexts.current() == context.name())
        Contexts::use(std::nullopt);
    call.note("Deleted " + context.name() + '.');
    if (context.profile.hasSecrets)
        writeSecrets(context.profile, {});
    return ExitCode::Success;
}

/// The context that --context names, which may be new, or else the one that would be used.
Context loginContext(const Invocation &call)
{
    const Contexts contexts(queenFileOf(call));
    if (call.has("context"))
        return foundOrNew(contexts, call.text("context"));
    Context chosen = chosenContext(call);
    if (!chosen.name().empty())
        return chosen;
    const std::string server = chosen.profile.addresses.first().toStdString();
    for (const Context &context : contexts.all()) {
        if (context.profile.addresses == chosen.profile.addresses)
            return context;
    }
    Context named = foundOrNew(contexts, orStop(Endpoint::parse(server)).authority);
    named.profile.addresses = chosen.profile.addresses;
    return named;
}

ExitCode login(Invocation &call)
{
    if (call.text("method") != "token")
        throw Stop{ExitCode::Usage,
                   "a Laneway broker takes tokens only; `lanectl token` makes one"};
    const Context context = loginContext(call);
    const Profile profile = editable(call, context);
    if (profile.addresses.isEmpty())
        throw Stop{ExitCode::Usage, "a new context needs --server"};
    std::string token = call.text("token");
    if (token.empty())
        token = trimmed(isTerminal(Stream::Input) ? ask("Token:", true) : readText("-"));
    if (token.empty())
        throw Stop{ExitCode::Usage, "give the token on standard input, or with --token"};

    ProfileSecrets secrets = readSecrets(profile);
    secrets.token = QString::fromStdString(token);
    try {
        Cell(profile.address(secrets), call.flag("insecure") || context.isInsecure).get("ops/me");
    } catch (const Stop &stop) {
        // A token that may only push is a good token.
        if (stop.status != 403)
            throw;
    }
    saveWithToken(profile, token);
    Contexts::use(Context{profile});
    call.note("The token of " + context.name()
              + " is in the keychain, and that context is current.");
    return ExitCode::Success;
}

ExitCode logout(Invocation &call)
{
    const Context context = loginContext(call);
    if (!context.profile.hasSecrets)
        throw Stop{ExitCode::NothingToDo, "no token is saved for " + context.name()};
    saveWithToken(context.profile, "");
    call.note("Removed the token of " + context.name() + '.');
    return ExitCode::Success;
}

} // namespace

void addContextCommands(Commands &commands)
{
    commands.push_back({"config", "Saved connections, shared with the desktop console"});
    commands.push_back(
        {"config get-contexts", "List them", {}, "lanectl config get-contexts", listContexts});
    commands.push_back({"config view",
                        "The same as get-contexts",
                        {},
                        "lanectl config view -o yaml",
                        listContexts});
    commands.push_back({"config current-context",
                        "Print the current one's name",
                        {},
                        "lanectl config current-context",
                        showCurrent});
    commands.push_back({"config set-context",
                        "Add or change one",
                        {nameArgument,
                         {"--ca-file", Kind::Label, "PEM certificates to trust"},
                         {"--proxy", Kind::Label, "Like http://host:port or socks5://host:port"},
                         {"--production", Kind::Flag, "Ask before every change"}},
                        "lanectl config set-context prod --server "
                        "https://a.example,https://b.example --production",
                        setContext,
                        "It takes --server, with commas between several brokers, and --token."});
    commands.push_back({"config use-context",
                        "Make one current",
                        {nameArgument},
                        "lanectl config use-context prod",
                        useContext});
    commands.push_back({"config delete-context",
                        "Delete one with its token",
                        {nameArgument},
                        "lanectl config delete-context prod",
                        deleteContext});
    commands.push_back({"login",
                        "Check a token, and keep it in the keychain",
                        {{"--method", Kind::Text, "How", "", "token"}},
                        "lanectl login --context prod < token.txt",
                        login});
    commands.push_back({"logout",
                        "Remove a context's token from the keychain",
                        {},
                        "lanectl logout --context prod",
                        logout});
}

} // namespace laneway::cli
