#include "ops/survey/survey.h"

#include <QLoggingCategory>

namespace laneway {
namespace {

Q_LOGGING_CATEGORY(logSurvey, "laneway.survey", QtInfoMsg)

using namespace std::chrono_literals;

/// Longer than a console waits between two refreshes.
constexpr auto attentionSpan = 6s;
constexpr auto longestReaderWait = 120ms;
constexpr auto restAfterFailure = 2s;

} // namespace

Survey::Survey(OpsContext &context) : m_context(context)
{
    m_context.background.add(keepSurveying());
}

QCoro::Task<> Survey::keepSurveying()
{
    std::string lastFailure;
    Instant nextStep = now() + 1s;
    while (!m_context.background.isStopping()) {
        co_await m_rest.sleepUntil(m_context.alarms, nextStep);
        if (m_context.background.isStopping())
            break;
        const bool isWatched = now() < m_watchedUntil;
        const Result<Rows> rest =
            co_await m_context.pool.query("SELECT laneway.survey_step($1)", isWatched);
        nextStep =
            now() + (rest ? std::chrono::milliseconds((*rest)[0][0].integer()) : restAfterFailure);

        // The journal's reader reports an outage.
        const bool isFault = !rest && rest.error().kind == Error::Kind::Internal;
        if (isFault && rest.error().message != lastFailure)
            qCWarning(logSurvey) << "Cannot survey the cell:" << rest.error().message.c_str();
        lastFailure = isFault ? rest.error().message : "";

        if (isWatched) {
            m_freshBy = {};
            for (const std::shared_ptr<Waiter> &reader : std::exchange(m_readers, {}))
                reader->wake();
        }
    }
}

QCoro::Task<Done> Survey::look()
{
    return runOn(&m_context.home, [this] { return lookHere(); });
}

QCoro::Task<Done> Survey::lookHere()
{
    const Instant time = now();
    if (std::exchange(m_watchedUntil, time + attentionSpan) <= time) {
        m_freshBy = time + longestReaderWait;
        m_rest.wake();
    }
    if (time < m_freshBy) {
        const auto reader = std::make_shared<Waiter>();
        m_readers.push_back(reader);
        co_await reader->sleepUntil(m_context.alarms, m_freshBy);
    }
    co_return Done{};
}

void Survey::remember(const Uuid &tenant, std::string figuresJson)
{
    const std::scoped_lock lock(m_mutex);
    m_figures[tenant] = std::move(figuresJson);
}

std::optional<std::string> Survey::recall(const Uuid &tenant) const
{
    const std::scoped_lock lock(m_mutex);
    const auto found = m_figures.find(tenant);
    return found != m_figures.end() ? std::optional(found->second) : std::nullopt;
}

} // namespace laneway
