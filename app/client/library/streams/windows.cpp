#include "streams/windows.h"

#include "model/timestamp.h"

#include <algorithm>

namespace laneway::client::detail {
namespace {

/// Between the parts of a row's key: the tag, the window's start or `open`, and the record's key.
constexpr char separator = '\x1f';

std::int64_t flooredTo(std::int64_t value, std::int64_t step)
{
    return value - (((value % step) + step) % step);
}

} // namespace

Windows::Windows(const WindowRule &rule, const StateRows &rows,
                 std::optional<std::int64_t> watermarkMs)
    : m_rule(rule), m_watermarkMs(watermarkMs)
{
    const std::string prefix = rule.tag + separator;
    for (const auto &[name, row] : rows) {
        if (!name.starts_with(prefix))
            continue;
        Window &window = m_open[name].window;
        window.key = name.substr(name.find(separator, prefix.size()) + 1);
        window.startMs = row[rule.isSession() ? "sessionStart" : "windowStart"].asInteger();
        window.endMs =
            (rule.isSession() ? row["lastEventTime"].asInteger() : window.startMs) + rule.sizeMs;
        window.accumulated = row["acc"];
        m_storedKeys.push_back(name);
    }
}

bool Windows::add(const std::string &key, std::int64_t timeMs, const Json &initial,
                  const Fold &fold)
{
    if (m_watermarkMs && timeMs < *m_watermarkMs) {
        // The broker's clock falls back only if it is set back, or if the group is moved.
        if (!m_rule.usesEventTime)
            timeMs = *m_watermarkMs;
        else if (!m_rule.includesLate)
            return false;
    }
    m_latestMs = std::max(m_latestMs.value_or(timeMs), timeMs);

    if (m_rule.isSession()) {
        Window &session = sessionOf(key, timeMs, initial);
        session.accumulated = fold(session.accumulated);
        return true;
    }
    for (std::int64_t start = m_rule.originMs + flooredTo(timeMs - m_rule.originMs, m_rule.slideMs);
         start + m_rule.sizeMs > timeMs; start -= m_rule.slideMs) {
        const Timestamp began{std::chrono::milliseconds(start)};
        const auto [entry, isNew] =
            m_open.try_emplace(rowKey(formatTime(began, Fraction::Millis), key));
        Open &open = entry->second;
        if (isNew)
            open.window = {key, start, start + m_rule.sizeMs, initial};
        open.window.accumulated = fold(open.window.accumulated);
        open.isChanged = true;
    }
    return true;
}

Window &Windows::sessionOf(const std::string &key, std::int64_t timeMs, const Json &initial)
{
    const auto [entry, isNew] = m_open.try_emplace(rowKey("open", key));
    Window &session = entry->second.window;
    entry->second.isChanged = true;
    if (!isNew && timeMs <= session.endMs) {
        session.endMs = std::max(session.endMs, timeMs + m_rule.sizeMs);
        return session;
    }
    if (!isNew)
        m_closed.push_back(session);
    session = {key, timeMs, timeMs + m_rule.sizeMs, initial};
    return session;
}

void Windows::endBatch()
{
    if (m_latestMs)
        m_watermarkMs = std::max(m_watermarkMs, std::optional(*m_latestMs - m_rule.latenessMs));
    if (m_watermarkMs)
        closeUntil(*m_watermarkMs);
}

void Windows::closeUntil(std::int64_t clockMs)
{
    for (auto entry = m_open.begin(); entry != m_open.end();) {
        const std::int64_t closing = closingMs(entry->second.window);
        if (closing > clockMs) {
            ++entry;
            continue;
        }
        m_watermarkMs = std::max(m_watermarkMs, std::optional(closing));
        m_closed.push_back(std::move(entry->second.window));
        entry = m_open.erase(entry);
    }
    std::ranges::stable_sort(m_closed, {}, &Window::endMs);
}

std::optional<std::int64_t> Windows::nextClosingMs() const
{
    std::optional<std::int64_t> next;
    for (const auto &[name, open] : m_open)
        next = std::min(next.value_or(closingMs(open.window)), closingMs(open.window));
    return next;
}

StateChanges Windows::changes() const
{
    StateChanges all;
    for (const std::string &name : m_storedKeys) {
        if (!m_open.contains(name))
            all[name] = std::nullopt;
    }
    for (const auto &[name, open] : m_open) {
        if (open.isChanged)
            all[name] = rowOf(open.window);
    }
    return all;
}

std::string Windows::rowKey(std::string_view place, const std::string &key) const
{
    return m_rule.tag + separator + std::string(place) + separator + key;
}

std::int64_t Windows::closingMs(const Window &window) const
{
    // A record at a session's very end still joins it, in whichever batch it comes.
    return window.endMs + m_rule.graceMs + (m_rule.isSession() ? 1 : 0);
}

Json Windows::rowOf(const Window &window) const
{
    std::vector<Json::Member> members{{"acc", window.accumulated}};
    members.emplace_back(m_rule.isSession() ? "sessionStart" : "windowStart", window.startMs);
    if (m_rule.isSession())
        members.emplace_back("lastEventTime", window.endMs - m_rule.sizeMs);
    members.emplace_back("windowEnd", window.endMs);
    return Json::object(members);
}

} // namespace laneway::client::detail
