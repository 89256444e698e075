#include "gateway/accounts/desk.h"

#include "model/jsonwriter.h"

#include <QCoroFuture>
#include <QPromise>

namespace laneway::gateway {
namespace {

constexpr int mostAsideThreads = 4;
constexpr int mostAsidePerThread = 16;

} // namespace

Desk::Desk(Services &lent, AccountOptions chosen) : services(lent), options(std::move(chosen))
{
    // A crowd at the sign-in page leaves half of the machine to messages.
    m_aside.setMaxThreadCount(std::clamp(QThread::idealThreadCount() / 2, 1, mostAsideThreads));
}

QCoro::Task<bool> Desk::runAside(std::function<void()> work)
{
    if (++m_asideCount > m_aside.maxThreadCount() * mostAsidePerThread) {
        --m_asideCount;
        co_return false;
    }
    const auto promise = std::make_shared<QPromise<void>>();
    QFuture<void> finished = promise->future();
    promise->start();
    m_aside.start([this, promise, task = std::move(work)] {
        task();
        --m_asideCount;
        promise->finish();
    });
    co_await finished;
    co_return true;
}

Visitor Desk::visitor(const Request &request) const
{
    return visitorOf(request, options, services.servesTls);
}

Result<std::string> Desk::tokenOf(Rows::Row session) const
{
    return signer->signSession(
        {session["user_id"].uuid(), session["id"].uuid(), fromNow(options.sessionLife)});
}

Result<Reply> Desk::tokenReply(Rows::Row session) const
{
    const Result<std::string> token = tokenOf(session);
    if (!token)
        return token.error();
    return tokenJson(*token, options.sessionLife);
}

Result<Reply> Desk::cookieReply(Rows::Row session, const Request &request,
                                const std::string &next) const
{
    const Result<std::string> token = tokenOf(session);
    if (!token)
        return token.error();
    return withCookie(redirect(next), sessionCookie(request, *token));
}

Cookie Desk::sessionCookie(const Request &request, std::string token) const
{
    const std::chrono::seconds life = token.empty() ? std::chrono::seconds(0) : options.sessionLife;
    return {.name = options.cookieName,
            .value = std::move(token),
            .life = life,
            .domain = options.cookieDomain,
            .isSecure = visitor(request).usesTls};
}

Reply tokenJson(std::string_view token, std::chrono::seconds life)
{
    JsonWriter json;
    json.beginObject().field("token", token).field("expires_in", life.count()).endObject();
    return Reply::json(json.take());
}

Result<Reply> jsonOf(const Result<Rows> &rows)
{
    if (!rows)
        return rows.error();
    if (rows->empty())
        return Error::notFound("it has been removed");
    return Reply::json(std::string((*rows)[0][0].text()));
}

Reply withRetryAfter(Reply reply, std::int64_t seconds)
{
    if (seconds > 0)
        reply.headers.emplace_back("Retry-After", std::to_string(seconds));
    return reply;
}

std::string tooManyTries(std::int64_t seconds)
{
    return "too many tries; wait " + std::to_string(seconds) + " s and try again";
}

Reply signInFirst(const std::string &path)
{
    return redirect("/auth/login?" + formEncoded({{"next", path}}));
}

} // namespace laneway::gateway
