// The console's API: a cluster's plan, usage, keys and members.

#include "gateway/accounts/desk.h"
#include "model/text.h"

namespace laneway::gateway {
namespace {

constexpr std::int64_t mostHours = 168;

Answer show(Desk &desk, Statement statement)
{
    const Result<Rows> rows = co_await desk.services.database.run(std::move(statement));
    co_return jsonOf(rows);
}

/// The statement gets the cluster as $1 and the caller as $2, and gives the reply's JSON.
template <typename... Values>
Answer change(Desk &desk, const OwnCall &call, const char *sql, Values... values)
{
    const Result<Rows> rows =
        co_await desk.services.database.query(sql, call.cluster->id, call.user->email, values...);
    if (rows)
        desk.services.forgetDirectory();
    co_return jsonOf(rows);
}

Answer refuse(Error error)
{
    co_return error;
}

Answer showOverview(Desk &desk, const OwnCall &call)
{
    return show(desk, Statement("SELECT * FROM laneway_gateway.console_overview($1, $2, $3)",
                                call.cluster->id, memberRoles.at(std::size_t(*call.role)),
                                desk.services.enforcesPlans));
}

Answer showUsage(Desk &desk, const OwnCall &call)
{
    const auto hours = parseInteger(call.request.parameter("hours").value_or("24"));
    if (!hours)
        return refuse(Error::invalid("hours must be a whole number"));
    return show(desk, Statement("SELECT laneway_gateway.console_usage($1, $2)", call.cluster->id,
                                int(std::clamp<std::int64_t>(*hours, 1, mostHours))));
}

Answer listKeys(Desk &desk, const OwnCall &call)
{
    return show(desk, Statement("SELECT laneway_gateway.list_keys($1)", call.cluster->id));
}

Answer addKey(Desk &desk, const OwnCall &call)
{
    const Result<Submission> body = Submission::readJson(call.request);
    if (!body)
        return refuse(body.error());
    return change(desk, call,
                  "SELECT laneway_gateway.make_api_key($1, $3, $4) FROM laneway_gateway.act_as($2)",
                  body->text("name"), body->list("scopes"));
}

Answer revokeKey(Desk &desk, const OwnCall &call)
{
    return change(desk, call,
                  "SELECT json_build_object('ok', true), laneway_gateway.revoke_api_key($3, $1) "
                  "FROM laneway_gateway.act_as($2)",
                  Uuid::parse(call.arguments.at(0)));
}

Answer listMembers(Desk &desk, const OwnCall &call)
{
    return show(desk, Statement("SELECT laneway_gateway.list_members($1)", call.cluster->id));
}

Answer setMember(Desk &desk, const OwnCall &call)
{
    const Result<Submission> body = Submission::readJson(call.request);
    if (!body)
        return refuse(body.error());
    if (trimmed(body->text("email")).empty())
        return refuse(Error::invalid("email is required"));
    return change(
        desk, call,
        "SELECT laneway_gateway.console_set_member($1, $3, $4) FROM laneway_gateway.act_as($2)",
        body->text("email"), body->text("role"));
}

Answer removeMember(Desk &desk, const OwnCall &call)
{
    // Some clients and proxies drop the body of a DELETE.
    std::string email(call.request.parameter("email").value_or(""));
    if (!call.request.body.empty()) {
        const Result<Submission> body = Submission::readJson(call.request);
        if (!body)
            return refuse(body.error());
        email = body->text("email");
    }
    if (trimmed(email).empty() || !isStorable(email))
        return refuse(Error::invalid("email is required"));
    return change(
        desk, call,
        "SELECT json_build_object('ok', true), laneway_gateway.revoke_cluster_role($1, $3) "
        "FROM laneway_gateway.act_as($2)",
        email);
}

Answer listAudit(Desk &desk, const OwnCall &call)
{
    return show(desk, Statement("SELECT laneway_gateway.list_audit($1, 200)", call.cluster->id));
}

} // namespace

std::vector<DeskRoute> consoleRoutes()
{
    using enum Audience;
    return {{"GET", "/api/console/overview", Member, showOverview},
            {"GET", "/api/console/usage", Member, showUsage},
            {"GET", "/api/console/keys", Admin, listKeys},
            {"POST", "/api/console/keys", Admin, addKey},
            {"DELETE", "/api/console/keys/:id", Admin, revokeKey},
            {"GET", "/api/console/members", Admin, listMembers},
            {"POST", "/api/console/members", Admin, setMember},
            {"DELETE", "/api/console/members", Admin, removeMember},
            {"GET", "/api/console/audit", Admin, listAudit}};
}

} // namespace laneway::gateway
