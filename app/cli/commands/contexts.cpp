// Commands about saved connections and their tokens.

#include "cli/contexts.h"

#include "cli/input.h"
#include "cli/invocation.h"
#include "cli/signin.h"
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
    if (call.has("cluster"))
        profile.cluster = QString::fromStdString(call.text("cluster"));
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
                .set("cluster", profile.cluster.toStdString())
                .setJson("current", context.name() == contexts.current() ? "true" : "false")
                .setJson("production", profile.isProduction ? "true" : "false")
                .set("token",
                     profile.hasSecrets ? "keychain" : reference.substr(0, reference.find(':')))
                .set("source", profile.id.isEmpty() ? "queenctl" : "laneway")
                .json());
    }
    call.output().show(Document::of(jsonArray(rows)),
                       {"", "NAME=name CURRENT=current SERVER=server TOKEN=token "
                            "PRODUCTION=production SOURCE=source CLUSTER=cluster"});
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

/// Asks for a token, and checks it with the broker.
std::string acceptedToken(const Invocation &call, CellAddress address, bool isInsecure)
{
    std::string token = call.text("token");
    if (token.empty())
        token = trimmed(isTerminal(Stream::Input) ? ask("Token:", true) : readText("-"));
    if (token.empty())
        throw Stop{ExitCode::Usage, "give the token on standard input, or with --token"};
    address.token = QString::fromStdString(token);
    try {
        Cell(address, isInsecure).get(isSessionToken(token) ? "/auth/me" : "ops/me");
    } catch (const Stop &stop) {
        // A token that may only push is a good token.
        if (stop.status != 403)
            throw;
    }
    return token;
}

ExitCode login(Invocation &call)
{
    const Context context = loginContext(call);
    Profile profile = editable(call, context);
    if (profile.addresses.isEmpty())
        throw Stop{ExitCode::Usage, "a new context needs --server"};
    const bool isInsecure = call.flag("insecure") || context.isInsecure;
    CellAddress address = profile.address(readSecrets(profile));
    address.token.clear();
    address.cluster.clear();

    Cell anonymous(address, isInsecure);
    const std::string method = signInMethod(call, anonymous);
    const std::string token = method == "token" ? acceptedToken(call, address, isInsecure)
                                                : signIn(call, anonymous, method);
    if (call.flag("print-token")) {
        print(harmless(token) + '\n');
        return ExitCode::Success;
    }
    address.token = QString::fromStdString(token);
    Cell signedIn(address, isInsecure);
    bool isChosen = false;
    try {
        if (isSessionToken(token)) {
            profile.cluster = QString::fromStdString(
                chooseCluster(call, signedIn.get("/auth/me"), profile.cluster.toStdString()));
        }
        isChosen = true;
        saveWithToken(profile, token);
    } catch (Stop &stop) {
        if (method == "token" || stop.exitCode != ExitCode::AccessDenied)
            throw;
        // Nobody holds the new session's token.
        signedIn.post("/auth/logout", {});
        stop.message += isChosen ? "; --print-token prints it" : "";
        throw;
    }
    Contexts::use(Context{profile});
    call.note("The token of " + context.name()
              + " is in the keychain, and that context is current.");
    return ExitCode::Success;
}

ExitCode logout(Invocation &call)
{
    const Context context = loginContext(call);
    const auto endSession = [&](const std::string &token) {
        CellAddress address = context.profile.address(readSecrets(context.profile));
        address.token = QString::fromStdString(token);
        Cell(address, call.flag("insecure") || context.isInsecure).post("/auth/logout", {});
        call.note("Signed out of " + context.name() + '.');
    };
    const std::string given = givenToken(call);
    if (isSessionToken(given))
        endSession(given);
    else if (!context.profile.hasSecrets)
        throw Stop{ExitCode::NothingToDo, "no token is saved for " + context.name()};
    if (!context.profile.hasSecrets)
        return ExitCode::Success;

    const std::string saved = readSecrets(context.profile).token.toStdString();
    saveWithToken(context.profile, "");
    call.note("Removed the token of " + context.name() + '.');
    try {
        if (isSessionToken(saved) && saved != given)
            endSession(saved);
    } catch (Stop &stop) {
        stop.message = "its session lasts until it expires: " + stop.message;
        throw;
    }
    return ExitCode::Success;
}

ExitCode listClusters(Invocation &call)
{
    const Document me = call.cell().get("/auth/me");
    std::vector<std::string> rows;
    for (const Document &cluster : me["clusters"].children()) {
        const bool isCurrent = cluster["slug"].text() == me["cluster"].text();
        rows.push_back(Fields()
                           .copy(cluster, "id slug role status tenant_slug cell_slug")
                           .setJson("current", isCurrent ? "true" : "false")
                           .json());
    }
    call.note("Signed in as " + me["email"].text() + '.');
    call.output().show(Document::of(jsonArray(rows)),
                       {"", "NAME=slug CURRENT=current ROLE=role STATUS=status TENANT=tenant_slug "
                            "+CELL=cell_slug +ID=id"});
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
    commands.push_back(
        {"config set-context",
         "Add or change one",
         {nameArgument,
          {"--ca-file", Kind::Label, "PEM certificates to trust"},
          {"--proxy", Kind::Label, "Like http://host:port or socks5://host:port"},
          {"--production", Kind::Flag, "Ask before every change"}},
         "lanectl config set-context prod --server "
         "https://a.example,https://b.example --production",
         setContext,
         "It takes --server, with commas between several brokers, --token and --cluster."});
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
    commands.push_back(
        {"login",
         "Sign in to a gateway, or check a token, and keep the token in the keychain",
         {{"--method",
           Kind::Text,
           "How",
           "",
           "",
           {"token", "password", "browser", "google", "github"}},
          {"-u,--email,--user", Kind::Text, "Whose password it is"},
          passwordFileOption(),
          {"--print-token", Kind::Flag, "Print the token and save nothing"}},
         "lanectl login --server https://gateway.example --email ada@example.com --cluster prod\n"
         "lanectl login --method github\n"
         "export LANEWAY_TOKEN=$(lanectl login --email ada@example.com --print-token)\n"
         "lanectl login --context prod < token.txt",
         login,
         "The method is `password` with --email, or at a terminal if the server is a gateway.\n"
         "Otherwise it is `token`. The other three show a code to enter in a browser."});
    commands.push_back({"logout",
                        "End a gateway's session, and remove the token from the keychain",
                        {},
                        "lanectl logout --context prod",
                        logout});
    commands.push_back({"clusters",
                        "List the clusters that you can use behind a gateway",
                        {},
                        "lanectl clusters\nlanectl config set-context work --cluster staging",
                        listClusters});
}

} // namespace laneway::cli
