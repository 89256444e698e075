// Signing in with a password, and changing it. A form gets a page back, and JSON gets JSON.

#include "gateway/accounts/desk.h"
#include "gateway/accounts/pages.h"
#include "gateway/accounts/password.h"

#include <QLoggingCategory>

namespace laneway::gateway {
namespace {

Q_LOGGING_CATEGORY(logAccounts, "laneway.accounts", QtInfoMsg)

constexpr std::int64_t busySeconds = 2;

struct Verdict {
    /// The stored hash, if the password matches it.
    std::string hash;
    /// Above 0 if the password was not looked at.
    std::int64_t retryAfter = 0;
};

QCoro::Task<Result<Verdict>> tryPassword(Desk &desk, std::string email, std::string password,
                                         std::string address)
{
    const Result<Rows> begun = co_await desk.services.database.query(
        "SELECT * FROM laneway_gateway.begin_password_try($1, $2)", email, address);
    if (!begun)
        co_return begun.error();
    Verdict verdict{.retryAfter = (*begun)[0]["retry_after"].integer()};
    if (verdict.retryAfter > 0)
        co_return verdict;

    const std::string hash((*begun)[0]["password_hash"].text());
    const std::function<void()> check = [&] {
        verdict.hash = matchesHash(password, hash) ? hash : "";
    };
    const bool hasRun = co_await desk.runAside(check);
    if (!hasRun)
        verdict.retryAfter = busySeconds;
    else if (verdict.hash.empty())
        qCInfo(logAccounts, "Refused a password from %s", address.c_str());
    co_return verdict;
}

Answer showSignIn(Desk &desk, const OwnCall &call)
{
    co_return signInPage(desk.options, localPath(call.request.parameter("next").value_or("")));
}

Answer signIn(Desk &desk, const OwnCall &call)
{
    const Result<Submission> form = Submission::read(call.request);
    if (!form)
        co_return form.error();
    const std::string email = form->text("email");
    const std::string next = localPath(call.request.parameter("next").value_or(form->text("next")));
    const auto refuse = [&](int status, const char *code, const std::string &text) {
        return form->isJson() ? refusal(status, code, text)
                              : signInPage(desk.options, next, email, {status, text});
    };
    const auto fail = [&](const Error &error) {
        const Reply reply = refusal(error);
        return form->isJson() ? reply
                              : refuse(reply.status, "", "nobody can sign in now; try again soon");
    };

    const std::string address = desk.visitor(call.request).address;
    const Result<Verdict> verdict =
        co_await tryPassword(desk, email, form->text("password"), address);
    if (!verdict)
        co_return fail(verdict.error());
    if (verdict->retryAfter > 0) {
        co_return withRetryAfter(refuse(429, "rate_limited", tooManyTries(verdict->retryAfter)),
                                 verdict->retryAfter);
    }
    if (!verdict->hash.empty()) {
        const Result<Rows> session = co_await desk.services.database.query(
            "SELECT * FROM laneway_gateway.open_session("
            "laneway_gateway.end_password_try($1, $2, $3), $2, $4, 'with a password')",
            email, address, verdict->hash, desk.sessionSeconds());
        if (!session)
            co_return fail(session.error());
        if (!session->empty() && form->isJson())
            co_return desk.tokenReply((*session)[0]);
        if (!session->empty())
            co_return desk.cookieReply((*session)[0], call.request, next);
    }
    co_return refuse(401, "unauthorized", "the e-mail address or the password is wrong");
}

Answer showPasswordForm(Desk & /*desk*/, const OwnCall &call)
{
    co_return call.user ? passwordPage(call.user->email) : signInFirst("/auth/password");
}

Answer changePassword(Desk &desk, const OwnCall &call)
{
    const Result<Submission> form = Submission::read(call.request);
    if (!form)
        co_return form.error();
    const std::optional<SessionClaims> claims = desk.signer->verifySession(call.token);
    if (!call.user || !claims) {
        co_return form->isJson() ? refusal(401, "unauthorized", "sign in first")
                                 : signInFirst("/auth/password");
    }
    const std::string &email = call.user->email;
    const auto refuse = [&](int status, const char *code, const std::string &text) {
        return form->isJson() ? refusal(status, code, text) : passwordPage(email, {status, text});
    };
    const auto putOff = [&](std::int64_t seconds) {
        return withRetryAfter(refuse(429, "rate_limited", tooManyTries(seconds)), seconds);
    };

    const std::string password = form->text("new_password");
    if (const Result<> allowed = checkNewPassword(password); !allowed)
        co_return refuse(400, "invalid_request", allowed.error().message);
    if (!form->isJson() && form->text("repeated_password") != password)
        co_return refuse(400, "invalid_request", "the two new passwords differ");

    const std::string address = desk.visitor(call.request).address;
    const Result<Verdict> verdict =
        co_await tryPassword(desk, email, form->text("current_password"), address);
    if (!verdict)
        co_return verdict.error();
    if (verdict->retryAfter > 0)
        co_return putOff(verdict->retryAfter);
    const Reply wrong = refuse(403, "forbidden", "the current password is wrong");
    if (verdict->hash.empty())
        co_return wrong;

    std::optional<Result<std::string>> hash;
    const std::function<void()> makeHash = [&] { hash = hashPassword(password); };
    const bool hasRun = co_await desk.runAside(makeHash);
    if (!hasRun)
        co_return putOff(busySeconds);
    if (!*hash)
        co_return hash->error();
    const Result<Rows> changed = co_await desk.services.database.query(
        "SELECT laneway_gateway.change_own_password($1, $2, $3, $4, $5)", email, address,
        verdict->hash, **hash, claims->session);
    if (!changed)
        co_return changed.error();
    if (!(*changed)[0][0].boolean())
        co_return wrong;
    desk.services.forgetDirectory();
    if (form->isJson())
        co_return Reply::json(R"({"ok":true})");
    co_return noticePage("Your password is changed", "You are signed out everywhere but here.");
}

} // namespace

std::vector<DeskRoute> passwordRoutes()
{
    using enum Audience;
    return {{"GET", "/auth/login", Anyone, showSignIn},
            {"POST", "/auth/login", Anyone, signIn},
            {"GET", "/auth/password", Anyone, showPasswordForm},
            {"POST", "/auth/password", Anyone, changePassword}};
}

} // namespace laneway::gateway
