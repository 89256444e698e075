#include "transport.h"

#include "access.h"
#include "connection.h"
#include "model/text.h"
#include "postponed.h"

#include <algorithm>
#include <array>
#include <condition_variable>
#include <mutex>
#include <random>

namespace laneway::client::detail {
namespace {

using Clock = std::chrono::steady_clock;
using Kind = Error::Kind;

/// Why one attempt did not succeed.
struct Setback {
    Kind kind = Kind::Unavailable;
    std::string cause;
    bool mayHaveActed = false;
};

Kind kindOf(int status)
{
    switch (status) {
    case 400:
    case 413:
    case 414:
        return Kind::Invalid;
    case 401:
        return Kind::Unauthorized;
    case 403:
        return Kind::Forbidden;
    case 409:
        return Kind::Conflict;
    case 429:
        return Kind::RateLimited;
    case 408:
    case 502:
    case 503:
    case 504:
        return Kind::Unavailable;
    default:
        return Kind::Broker;
    }
}

std::string errorTextOf(const HttpReply &reply)
{
    const Result<JsonDocument> document = JsonDocument::parse(reply.body);
    if (!document || !document->root()["error"].isString())
        return clipped(trimmed(reply.body), 200);
    std::string text(document->root()["error"].text());
    if (const std::string_view detail = document->root()["detail"].text(); !detail.empty())
        text.append(": ").append(detail);
    return text;
}

/// Whether a 503 leaves it open that the request took effect.
bool leavesDoubt(const HttpReply &reply, std::string_view text)
{
    const Result<JsonDocument> document = JsonDocument::parse(reply.body);
    // A proxy's own 503 can come after it has passed the request on.
    if (!document || !document->root()["error"].isString())
        return true;
    // The last is all that a tenant is told, whatever the cause.
    constexpr std::array doubts{"may or may not", "connection was lost", "could not serve this"};
    const auto isSaid = [text](const char *words) { return text.find(words) != text.npos; };
    return document->root()["code"].text() == "in_doubt" || std::ranges::any_of(doubts, isSaid);
}

Setback setbackOf(const Exchange &exchange, const std::string &url)
{
    if (exchange.end != Exchange::End::Replied) {
        return {exchange.end == Exchange::End::Untrusted ? Kind::Certificate : Kind::Unavailable,
                "cannot talk to " + url + ": " + exchange.cause,
                exchange.end == Exchange::End::Unanswered};
    }
    const int status = exchange.reply.status;
    const std::string text = errorTextOf(exchange.reply);
    return {kindOf(status), url + " answered " + std::to_string(status) + ": " + text,
            status == 502 || status == 504 || (status == 503 && leavesDoubt(exchange.reply, text))};
}

/// The failures of one call, and what they allow next.
class Attempts
{
public:
    explicit Attempts(const Request &request) : m_request(request) {}

    /// Throws if no broker should be tried again.
    void note(const Setback &setback, Duration retryAfter)
    {
        m_isInDoubt = m_isInDoubt || (setback.mayHaveActed && m_request.repeat != Repeat::Harmless);
        const bool mayPass = setback.kind == Kind::Unavailable || setback.kind == Kind::RateLimited;
        if (!mayPass && setback.kind != Kind::Certificate)
            giveUp(setback.kind, setback.cause);
        if ((m_isInDoubt && m_request.repeat == Repeat::Forbidden)
            || m_request.stop.stop_requested()) {
            giveUp(setback.kind, setback.cause);
        }
        if (mayPass)
            m_round.kind = setback.kind;
        m_round.causes.append(m_round.causes.empty() ? "" : "; ").append(setback.cause);
        m_round.retryAfter = std::max(m_round.retryAfter, retryAfter);
    }

    /// Waits until the next round of the brokers, or throws if that would be after `deadline`.
    void endRound(Clock::time_point deadline)
    {
        const auto left = std::chrono::duration_cast<Duration>(deadline - Clock::now());
        const Duration wait = std::max(std::min(m_backoff.next(), left), m_round.retryAfter);
        if (m_round.kind == Kind::Certificate || wait > left || !pause(wait, m_request.stop))
            giveUp(m_round.kind, m_round.causes);
        m_round = {};
    }

    [[nodiscard]] bool isInDoubt() const { return m_isInDoubt; }

private:
    struct Round {
        /// It stays Certificate only if no broker had a failure that may pass.
        Kind kind = Kind::Certificate;
        std::string causes;
        Duration retryAfter{};
    };

    [[noreturn]] void giveUp(Kind kind, const std::string &cause) const
    {
        if (m_isInDoubt)
            throw Error(Kind::InDoubt, "the call may or may not have taken effect: " + cause);
        throw Postponed(Error(kind, cause), m_round.retryAfter);
    }

    const Request &m_request;
    Round m_round;
    Backoff m_backoff;
    bool m_isInDoubt = false;
};

} // namespace

Reply::Reply(std::string body, bool wasRepeated)
    : m_body(body.empty() ? "null" : std::move(body)), m_wasRepeated(wasRepeated)
{
    Result<JsonDocument> document = JsonDocument::parse(m_body);
    if (!document)
        throw Error(Kind::Broker, "what answered is not a broker: " + clipped(m_body, 100));
    m_document = std::move(*document);
}

Duration Backoff::next()
{
    thread_local std::minstd_rand random(std::random_device{}());
    const Duration::rep most = m_ceiling.count();
    m_ceiling = std::min(m_ceiling * 2, Duration(2000));
    return Duration(std::uniform_int_distribution<Duration::rep>(most / 2, most)(random));
}

bool pause(Duration time, const std::stop_token &stop)
{
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, stop, time, [] { return false; });
    return !stop.stop_requested();
}

Transport::Transport(ClientOptions options) : m_options(std::move(options))
{
    require(!m_options.urls.empty(), "urls must have the address of at least one broker");
    require(m_options.timeout.count() > 0, "timeout must be above zero");
    require(m_options.retryFor.count() >= 0, "retryFor must not be negative");
    // Duration::max() would overflow a deadline.
    constexpr Duration longest = std::chrono::years(10);
    m_options.timeout = std::min(m_options.timeout, longest);
    m_options.retryFor = std::min(m_options.retryFor, longest);
    for (const std::string &url : m_options.urls) {
        Result<Endpoint> endpoint = Endpoint::parse(trimmed(url), m_options.token);
        if (!endpoint)
            throw Error(Kind::Invalid, endpoint.error().message);
        m_brokers.push_back(std::make_unique<Connections>(std::move(*endpoint), m_options.caFile));
    }
}

Transport::~Transport() = default;

std::string Transport::token() const
{
    std::string given = m_options.token;
    try {
        if (m_options.tokenSource)
            given = m_options.tokenSource();
    } catch (...) {
        throw Error(Kind::Callback, "tokenSource threw: " + caughtText());
    }
    require(!hasControlCharacter(trimmed(given)), "the token holds a control character");
    return std::string(trimmed(given));
}

Reply Transport::call(const Request &request)
{
    const Clock::time_point deadline = Clock::now() + request.patience.value_or(m_options.retryFor);
    const Duration timeout = request.patience.value_or(m_options.timeout) + request.wait;
    Attempts attempts(request);
    for (;; attempts.endRound(deadline)) {
        const std::size_t first = m_current;
        for (std::size_t step = 0; step < m_brokers.size(); ++step) {
            const std::size_t index = (first + step) % m_brokers.size();
            Connections &broker = *m_brokers[index];
            Exchange exchange = broker.send(request.body.empty() ? "GET" : "POST", request.target,
                                            token(), request.body, timeout);
            if (exchange.reply.status / 100 == 2) {
                m_current = index;
                return {std::move(exchange.reply.body), attempts.isInDoubt()};
            }
            const Setback setback = setbackOf(exchange, broker.url());
            const bool isBrokersFault = setback.kind == Kind::Unavailable
                                        || setback.kind == Kind::Certificate
                                        || setback.kind == Kind::Broker;
            m_current = isBrokersFault ? (index + 1) % m_brokers.size() : index;
            attempts.note(setback, exchange.retryAfter);
            // A limit is to be waited out, not taken to the next broker.
            if (setback.kind == Kind::RateLimited)
                break;
        }
    }
}

} // namespace laneway::client::detail
