// Signing a program in through a browser, after the pattern of RFC 8628.

#include "gateway/accounts/desk.h"
#include "gateway/accounts/pages.h"
#include "model/jsonwriter.h"

namespace laneway::gateway {
namespace {

constexpr const char *pagePath = "/auth/device";
constexpr int codeSeconds = 600;
constexpr int pollSeconds = 2;

Answer begin(Desk &desk, const OwnCall &call)
{
    const std::string address = desk.visitor(call.request).address;
    const Result<Rows> begun = co_await desk.services.database.query(
        "SELECT * FROM laneway_gateway.begin_device($1, $2)", address, codeSeconds);
    if (!begun)
        co_return begun.error();
    const Rows::Row row = (*begun)[0];
    if (const std::int64_t wait = row["retry_after"].integer(); wait > 0)
        co_return withRetryAfter(refusal(429, "rate_limited", tooManyTries(wait)), wait);
    JsonWriter json;
    json.beginObject().field("device_code", row["device_code"].text());
    json.field("user_code", row["user_code"].text()).field("verification_path", pagePath);
    json.field("expires_in", codeSeconds).field("interval", pollSeconds);
    co_return Reply::json(json.endObject().take());
}

/// The code is always typed: a link that carried it would be all that a phisher needs.
Answer showForm(Desk & /*desk*/, const OwnCall &call)
{
    co_return call.user ? devicePage(call.user->email) : signInFirst(pagePath);
}

Answer approve(Desk &desk, const OwnCall &call)
{
    const std::optional<SessionClaims> claims = desk.signer->verifySession(call.token);
    if (!call.user || !claims || claims->isShort)
        co_return signInFirst(pagePath);
    const Result<Submission> form = Submission::read(call.request);
    if (!form)
        co_return form.error();
    const Result<Rows> outcome = co_await desk.services.database.query(
        "SELECT * FROM laneway_gateway.approve_device($1, $2)", form->text("code"),
        claims->session);
    if (!outcome)
        co_return outcome.error();
    const Rows::Row row = (*outcome)[0];
    if (const std::int64_t wait = row["retry_after"].integer(); wait > 0)
        co_return withRetryAfter(devicePage(call.user->email, {429, tooManyTries(wait)}), wait);
    if (!row["is_approved"].boolean())
        co_return devicePage(call.user->email, {404, "that code is wrong, or has expired"});
    co_return noticePage("The program is signed in", "You can close this page and go back to it.");
}

Answer claim(Desk &desk, const OwnCall &call)
{
    const Result<Submission> form = Submission::read(call.request);
    if (!form)
        co_return form.error();
    const Result<Rows> session =
        co_await desk.services.database.query("SELECT * FROM laneway_gateway.claim_device($1, $2)",
                                              form->text("device_code"), desk.sessionSeconds());
    if (!session)
        co_return session.error();
    if (session->empty())
        co_return Reply::json(R"({"pending":true})", 202);
    co_return desk.tokenReply((*session)[0]);
}

} // namespace

std::vector<DeskRoute> deviceRoutes()
{
    using enum Audience;
    return {{"POST", pagePath, Anyone, begin},
            {"GET", pagePath, Anyone, showForm},
            {"POST", "/auth/device/approve", Anyone, approve},
            {"POST", "/auth/device/token", Anyone, claim}};
}

} // namespace laneway::gateway
