#include "demo/session.h"

#include <QLoggingCategory>

namespace laneway::demo {
namespace {

using namespace std::chrono_literals;

Q_LOGGING_CATEGORY(logDemo, "laneway.demo")

constexpr auto replyPatience = 10s;
constexpr auto timeBetweenWarnings = 1min;

} // namespace

Parsed::Parsed(std::string text)
    : m_text(std::make_unique<std::string>(std::move(text))),
      m_document(JsonDocument::parse(*m_text))
{
}

QCoro::Task<std::optional<Parsed>> Session::get(std::string target)
{
    return send("GET", std::move(target), {});
}

QCoro::Task<std::optional<Parsed>> Session::post(std::string target, std::string body)
{
    return send("POST", std::move(target), std::move(body));
}

QCoro::Task<std::optional<Parsed>> Session::send(const char *method, std::string target,
                                                 std::string body)
{
    Result<HttpReply> reply = co_await m_connection.send(method, target, body, replyPatience);
    if (reply && (reply->status < 300 || reply->status == 404))
        co_return Parsed(std::move(reply->body));

    if (const Instant now = Instant::clock::now(); now >= m_quietUntil) {
        m_quietUntil = now + timeBetweenWarnings;
        qCWarning(logDemo, "%s %s failed: %s", method, target.c_str(),
                  (reply ? reply->body : reply.error().message).c_str());
    }
    co_return std::nullopt;
}

} // namespace laneway::demo
