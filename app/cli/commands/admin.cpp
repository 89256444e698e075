// Commands that set a gateway up. They go to its database, so they work before it first starts.

#include "cli/gatewaydatabase.h"
#include "cli/signin.h"
#include "gateway/accounts/password.h"

#include <QByteArray>

namespace laneway::cli {
namespace {

const std::string prefix = "admin ";
const std::string limitNotes =
    "A limit is a whole number or `unlimited`. Bytes may end in KiB, MiB, GiB or TiB, and seconds\n"
    "in m, h or d. `features` is `none`, or any of kv,streams,timers,traces.";

const Option databaseOption{"--database-url", Kind::Text,
                            "The gateway's database (default LANEWAY_GATEWAY_DATABASE_URL)"};
const Option emailArgument{"EMAIL", Kind::Text, "The user", "email"};
const Option clusterArgument{"CLUSTER", Kind::Text, "Its name or id", "cluster"};
const Option tenantFilter{"--tenant", Kind::Text, "Only this tenant's", "tenant"};
const Option titleOption{"--title", Kind::Text, "The tenant's name for people", "title"};
const Option cellOption{"--cell", Kind::Text, "Where it lives (default the only cell)", "cell"};
const Option planOption{"--plan", Kind::Text, "Its plan", "plan", "free"};
const Option limitOption{"--limit", Kind::List, "NAME=VALUE; may be repeated", "limits"};

Option nameOf(const std::string &thing)
{
    return {"NAME", Kind::Text, "The " + thing, "name"};
}

Option oneOf(const std::string &name, const std::string &help, const char *choices)
{
    return {"--" + name, Kind::Text, help, name, "", split(choices, ' ')};
}

Option required(Option option)
{
    option.isRequired = true;
    return option;
}

Options passwordOptions()
{
    return {passwordFileOption(),
            {"--no-password", Kind::Flag, "Let only Google or GitHub sign the user in"}};
}

std::string databaseUrl(const Invocation &call)
{
    const std::string url = call.has("database-url")
                                ? call.text("database-url")
                                : qgetenv("LANEWAY_GATEWAY_DATABASE_URL").toStdString();
    if (url.empty()) {
        throw Stop{ExitCode::Usage, "name the gateway's database with --database-url or "
                                    "LANEWAY_GATEWAY_DATABASE_URL"};
    }
    return url;
}

std::string verbOf(const Invocation &call)
{
    return call.command().name.substr(prefix.size());
}

Fields argumentsOf(Invocation &call)
{
    Fields arguments = call.fields();
    if (!call.text("cluster").empty())
        arguments.set("cluster", call.text("cluster"));
    return arguments;
}

void addSecrets(const Invocation &call, Fields &arguments)
{
    if (verbOf(call) == "add-cell" || call.has("secret-file"))
        arguments.set("secret", readSecret(call, "secret-file", "The cell's secret", false));
    if (call.flag("no-password") && call.has("password-file"))
        throw Stop{ExitCode::Usage, "give --password-file or --no-password, not both"};
    if (std::ranges::count(call.command().options, "password-file", &Option::key) > 0
        && !call.flag("no-password")) {
        const std::string password = readSecret(call, "password-file", "Password", true);
        orStop(gateway::checkNewPassword(password));
        arguments.set("password_hash", orStop(gateway::hashPassword(password)));
    }
}

ExitCode administer(Invocation &call)
{
    const bool isDryRun = call.flag("dry-run");
    GatewayDatabase database(databaseUrl(call), !isDryRun);
    Fields arguments = argumentsOf(call);
    addSecrets(call, arguments);
    Document made = database.administer(verbOf(call), arguments, isDryRun);
    // The ids and keys of a dry run were never stored.
    if (isDryRun)
        made = Fields().copy(made, "changes").setJson("dry_run", "true").document();

    const std::vector<Document> changes = made["changes"].children();
    if (!call.output().isForPeople()) {
        call.output().show(made);
        return ExitCode::Success;
    }
    for (const Document &change : changes)
        print((isDryRun ? "Would do: " : "Done: ") + harmless(change.text()) + '\n');
    if (changes.empty())
        print("It is so already.\n");
    if (const std::string key = made["key"].text() + made["api_key"].text(); !key.empty())
        print("\nThis key is shown only now:\n" + harmless(key) + '\n');
    return ExitCode::Success;
}

/// Adds rows to the table of commands. An example is what follows the command's name.
struct Table {
    Commands &commands;

    void change(const std::string &verb, const std::string &summary, const Options &options,
                const std::string &examples, const std::string &notes = {}) const
    {
        const Options common{{"--dry-run", Kind::Flag, "Say what would change, and change nothing"},
                             databaseOption};
        commands.push_back(
            {prefix + verb, summary, options + common, spelled(verb, examples), administer, notes});
    }

    void list(const std::string &verb, const std::string &summary, const Options &options,
              const std::string &example, const std::string &columns) const
    {
        const Run run = [columns](Invocation &call) {
            GatewayDatabase database(databaseUrl(call), false);
            call.output().show(database.inspect(verbOf(call), argumentsOf(call)), {"", columns});
            return ExitCode::Success;
        };
        commands.push_back({prefix + verb, summary, options + Options{databaseOption},
                            spelled(verb, example), run});
    }

    static std::string spelled(const std::string &verb, const std::string &examples)
    {
        const std::string command = "lanectl " + prefix + verb;
        std::string text;
        for (const std::string &line : split(examples, '\n'))
            text += (text.empty() ? "" : "\n") + command + ' ' + line;
        return text.empty() ? command : text;
    }
};

void addCells(const Table &table)
{
    const Option url{"--url", Kind::List, "A broker's URL; may be repeated", "urls"};
    const Options rest{
        {"--secret-file", Kind::Text, "Holds its brokers' LANEWAY_GATEWAY_SECRET; - asks for it"},
        {"--region", Kind::Label, "Where it is, for people to read", "region"},
        oneOf("class", "Whether it may hold several tenants", "shared dedicated")};
    table.change("add-cell", "Add a cell: brokers that share a database",
                 Options{nameOf("cell"), required(url)} + rest,
                 "eu-1 --url http://broker-1:6632 --url http://broker-2:6632 --secret-file secret",
                 "Without --secret-file, it asks for the secret or reads it from standard input.");
    table.change("set-cell", "Change a cell's brokers or secret",
                 Options{nameOf("cell"), url} + rest,
                 "eu-1 --url http://broker-2:6632 --url http://broker-3:6632",
                 "The URLs replace all that the cell had.");
    table.change("remove-cell", "Remove a cell that has no clusters", {nameOf("cell")}, "eu-1");
    table.list("list-cells", "List the cells", {}, "",
               "NAME=name REGION=region CLASS=class CLUSTERS=clusters BROKERS=urls +ID=id");
}

void addTenants(const Table &table)
{
    table.change("add-tenant", "Add a tenant, which owns users and clusters",
                 {nameOf("tenant"), titleOption}, "acme --title 'Acme Ltd'");
    table.change("set-tenant", "Change a tenant's status or title",
                 {nameOf("tenant"), titleOption,
                  oneOf("status", "`grace` blocks pushes", "active grace suspended deleting")},
                 "acme --status suspended --dry-run");
    table.list("list-tenants", "List the tenants", {}, "",
               "NAME=name TITLE=title STATUS=status CLUSTERS=clusters USERS=users +ID=id");

    table.change("add-cluster", "Add a cluster: one namespace of queues",
                 {nameOf("cluster, and the first label of its host name"),
                  required({"--tenant", Kind::Text, "Its owner", "tenant"}),
                  cellOption,
                  planOption,
                  {"--admin", Kind::Text, "A user of the tenant to make its admin", "email"}},
                 "staging --tenant acme --cell eu-1 --plan dev --admin ada@example.com");
    table.change(
        "set-cluster", "Change a cluster's plan, status or limits",
        {nameOf("cluster"),
         {"--plan", Kind::Text, "Its plan", "plan"},
         oneOf("status", "Its status", "active push_blocked suspended deleting"),
         limitOption,
         {"--reset", Kind::List, "A limit to take from the plan again, or `all`", "resets"}},
        "acme --plan pro\n"
        "acme --limit max_queues=500 --limit max_retained_bytes=50GiB\n"
        "acme --reset all",
        limitNotes);
    table.list("list-clusters", "List the clusters", {tenantFilter}, "--tenant acme",
               "NAME=name TENANT=tenant CELL=cell PLAN=plan STATUS=status OVERRIDES=overrides "
               "+ID=id");
    table.list("describe-cluster", "Show a cluster's limits and usage", {clusterArgument}, "acme",
               "");
}

void addPlans(const Table &table)
{
    table.change(
        "add-plan", "Add a plan",
        {nameOf("plan"),
         {"--from", Kind::Text, "A plan to copy (default no limits and no features)", "from"},
         limitOption},
        "team --from dev --limit max_queues=100 --limit features=kv,timers,traces", limitNotes);
    table.change("set-plan", "Change a plan, for all of its clusters",
                 {nameOf("plan"), limitOption}, "free --limit monthly_msgs_quota=1000000",
                 limitNotes);
    table.change("remove-plan", "Remove a plan that has no clusters", {nameOf("plan")}, "team");
    table.list("list-plans", "List the plans", {}, "-o yaml",
               "NAME=name CLUSTERS=clusters REQ/S=limits.max_req_per_sec "
               "MSGS/S=limits.max_msgs_per_sec QUEUES=limits.max_queues "
               "BYTES=limits.max_retained_bytes MONTHLY=limits.monthly_msgs_quota "
               "FEATURES=limits.features");
}

void addUsers(const Table &table)
{
    table.change(
        "add-user", "Add a user to a tenant",
        Options{emailArgument, required({"--tenant", Kind::Text, "Their tenant", "tenant"})}
            + passwordOptions(),
        "bo@example.com --tenant acme\ncy@example.com --tenant acme --no-password");
    table.change(
        "set-user", "Disable a user, or make one an operator",
        {emailArgument,
         oneOf("status", "A disabled user cannot sign in", "active disabled"),
         {"--operator", Kind::Flag, "Admin of every cluster; =false undoes it", "operator"},
         oneOf("unlink", "Forget their account there", "google github")},
        "ada@example.com --operator\nbo@example.com --status disabled");
    table.change("set-password", "Set a user's password, and end their sessions",
                 Options{emailArgument} + passwordOptions(), "bo@example.com");
    table.change("sign-out", "End all of a user's sessions", {emailArgument}, "bo@example.com");
    table.change("remove-user", "Remove a user, with their roles", {emailArgument},
                 "bo@example.com");
    table.list("list-users", "List the users", {tenantFilter}, "--tenant acme",
               "EMAIL=email TENANT=tenant STATUS=status OPERATOR=operator METHODS=methods "
               "ROLES=roles +SIGNED-IN=signed_in_at +ID=id");
}

void addAccess(const Table &table)
{
    table.change("grant", "Give a user a role on a cluster of their tenant",
                 {clusterArgument,
                  emailArgument,
                  {"ROLE", Kind::Text, "Their role", "role", "",
                   split("admin producer consumer viewer", ' ')}},
                 "acme bo@example.com viewer");
    table.change("revoke", "Take a user's role on a cluster away", {clusterArgument, emailArgument},
                 "acme bo@example.com");
    table.list("list-members", "List who has a role on a cluster", {clusterArgument}, "acme",
               "EMAIL=email ROLE=role GRANTED=granted_at +ID=user_id");

    table.change(
        "add-key", "Make an API key, and show it once",
        {clusterArgument, nameOf("key's name, for people"),
         required({"--scopes", Kind::List, "Any of produce,consume,admin,read", "scopes"})},
        "acme checkout --scopes produce\n"
        "acme billing --scopes consume,read -o jsonpath=.key > billing.key");
    table.change("revoke-key", "Revoke an API key",
                 {{"ID", Kind::Text, "As list-keys shows it", "id"}},
                 "0b6f3c1e-5d0a-4c7e-9a51-2f8d7e64b9c3");
    table.list("list-keys", "List a cluster's API keys", {clusterArgument}, "acme",
               "ID=id NAME=name SCOPES=scopes USED=last_used_at REVOKED=revoked_at "
               "+CREATED=created_at +BY=created_by");
    table.list("audit", "List changes and sign-ins, newest first",
               {{"-n,--limit", Kind::Integer, "How many; 0 is all", "limit", "50"}},
               "--cluster acme", "AT=at ACTOR=actor SUMMARY=summary +ACTION=action");
}

} // namespace

void addAdminCommands(Commands &commands)
{
    commands.push_back({"admin", "Set up a gateway: cells, tenants, clusters, plans, users, keys"});
    const Table table{commands};
    table.change("bootstrap", "Add a tenant with a cluster, its admin and a first key",
                 Options{nameOf("tenant"),
                         required({"--admin", Kind::Text, "The admin's e-mail address", "email"}),
                         titleOption, cellOption, planOption}
                     + passwordOptions(),
                 "acme --admin ada@example.com --plan pro",
                 "The cluster has the tenant's name, unless --cluster gives another. What exists\n"
                 "already is kept as it is, so a second run shows no key and sets no password.");
    for (const auto add : {addCells, addTenants, addPlans, addUsers, addAccess})
        add(table);
}

} // namespace laneway::cli
