// Builds a Plan, step by step.

#include "laneway/stream.h"

#include "access.h"
#include "calls.h"
#include "streams/plan.h"

#include <array>

namespace laneway::client {

using namespace detail;
using namespace std::chrono_literals;

namespace {

using Members = std::vector<Json::Member>;

constexpr Duration longestSpan = std::chrono::years(100);

/// A copy of the plan so far, with one more step in its shape.
std::shared_ptr<Plan> extended(const Plan &plan, std::string_view kind, Members details = {})
{
    details.insert(details.begin(), {"kind", kind});
    auto longer = std::make_shared<Plan>(plan);
    longer->shape.push_back(Json::object(details));
    return longer;
}

std::shared_ptr<Plan> withStep(const Plan &plan, std::string_view kind, Step step)
{
    const std::shared_ptr<Plan> longer = extended(plan, kind);
    (plan.window || plan.gate ? longer->after : longer->before).push_back(std::move(step));
    return longer;
}

std::shared_ptr<Plan> withMap(const Plan &plan, Map map)
{
    require(map != nullptr, "map needs a function");
    return withStep(plan, "map", [map = std::move(map)](Record record, std::vector<Record> &out) {
        record.value = map(record);
        out.push_back(std::move(record));
    });
}

std::shared_ptr<Plan> withFilter(const Plan &plan, Filter filter)
{
    require(filter != nullptr, "filter needs a function");
    return withStep(plan, "filter",
                    [keeps = std::move(filter)](Record record, std::vector<Record> &out) {
                        if (keeps(record))
                            out.push_back(std::move(record));
                    });
}

std::shared_ptr<Plan> withFlatMap(const Plan &plan, FlatMap flatMap)
{
    require(flatMap != nullptr, "flatMap needs a function");
    return withStep(plan, "flatMap",
                    [split = std::move(flatMap)](Record record, std::vector<Record> &out) {
                        for (Json &value : split(record)) {
                            record.value = std::move(value);
                            out.push_back(record);
                        }
                    });
}

Pipeline withSink(const Plan &plan, std::string_view queue, std::optional<Field> partition)
{
    checkName(queue, "the sink's queue");
    const std::shared_ptr<Plan> whole = extended(plan, "sink", {{"queue", queue}});
    whole->sink = queue;
    whole->sinkPartition = std::move(partition);
    return Access::stage<Pipeline>(whole);
}

Pipeline withAction(const Plan &plan, Action action)
{
    require(action != nullptr, "forEach needs a function");
    const std::shared_ptr<Plan> whole = extended(plan, "foreach");
    whole->action = std::move(action);
    return Access::stage<Pipeline>(whole);
}

Json secondsOf(Duration time)
{
    return double(time.count()) / 1000;
}

/// `own` holds what is particular to the kind, and `rule` its tag and measures.
WindowedStream withWindow(const Plan &plan, std::string_view kind, Members own, WindowRule rule,
                          const WindowOptions &options, Duration usualFlush)
{
    const Duration idleFlush = options.idleFlush.value_or(usualFlush);
    const bool includesLate = options.late == WindowOptions::Late::Include;
    require(rule.sizeMs > 0 && rule.sizeMs <= longestSpan.count(),
            "a window's size or gap must be from a millisecond to 100 years");
    for (const Duration time : {options.allowedLateness, options.gracePeriod, idleFlush,
                                options.idleAfter.value_or(0s)}) {
        require(time >= 0s && time <= longestSpan,
                "allowedLateness, gracePeriod, idleAfter and idleFlush must be from zero to 100 "
                "years");
    }
    require(options.eventTime || (options.allowedLateness == 0s && !includesLate),
            "allowedLateness and late need an eventTime");

    own.insert(own.end(), {{"gracePeriod", secondsOf(options.gracePeriod)},
                           {"idleFlushMs", idleFlush.count()},
                           {"eventTime", options.eventTime.has_value()},
                           {"allowedLateness", secondsOf(options.allowedLateness)},
                           {"onLate", includesLate ? "include" : "drop"}});
    rule.graceMs = options.gracePeriod.count();
    rule.usesEventTime = options.eventTime.has_value();
    rule.latenessMs = options.allowedLateness.count();
    rule.includesLate = includesLate;

    const std::shared_ptr<Plan> longer = extended(plan, kind, std::move(own));
    longer->window = std::move(rule);
    longer->eventTime = options.eventTime;
    longer->idleAfter = options.eventTime ? options.idleAfter : Duration();
    longer->idleFlush = idleFlush;
    return Access::stage<WindowedStream>(longer);
}

/// An average is kept as its sum and count until its window closes.
Json measured(const Measure &measure, const Json &soFar, const Record &record)
{
    if (measure.kind == Measure::Kind::Count)
        return soFar.asInteger() + 1;
    const Json value = (*measure.of)(record);
    if (!value.isNumber())
        return soFar;
    const double number = value.asNumber();
    switch (measure.kind) {
    case Measure::Kind::Min:
        return soFar.isNull() || number < soFar.asNumber() ? value : soFar;
    case Measure::Kind::Max:
        return soFar.isNull() || number > soFar.asNumber() ? value : soFar;
    case Measure::Kind::Average:
        if (soFar.isNull())
            return Json::object({{"sum", number}, {"count", 1}});
        return Json::object(
            {{"sum", soFar["sum"].asNumber() + number}, {"count", soFar["count"].asInteger() + 1}});
    default:
        return soFar.asNumber() + number;
    }
}

Json withAverages(const Json &accumulated)
{
    Members members = accumulated.members();
    for (Json::Member &member : members) {
        if (member.value.isObject())
            member.value = member.value["sum"].asNumber() / member.value["count"].asNumber();
    }
    return Json::object(members);
}

} // namespace

Stream Stream::from(std::string_view queue)
{
    checkName(queue, "queue");
    const auto plan = std::make_shared<Plan>();
    plan->source = queue;
    return Access::stage<Stream>(plan);
}

Stream Stream::map(Map map) const
{
    return Access::stage<Stream>(withMap(*m_plan, std::move(map)));
}

Stream Stream::filter(Filter filter) const
{
    return Access::stage<Stream>(withFilter(*m_plan, std::move(filter)));
}

Stream Stream::flatMap(FlatMap flatMap) const
{
    return Access::stage<Stream>(withFlatMap(*m_plan, std::move(flatMap)));
}

Stream Stream::keyBy(Field key) const
{
    const Step step = [keyOf = std::move(key)](Record record, std::vector<Record> &out) {
        const Json value = keyOf(record);
        record.key = value.isString() ? value.asString() : value.text();
        out.push_back(std::move(record));
    };
    return Access::stage<Stream>(withStep(*m_plan, "keyBy", step));
}

WindowedStream Stream::tumbling(Duration size, const WindowOptions &options) const
{
    return withWindow(*m_plan, "window-tumbling", {{"seconds", secondsOf(size)}},
                      {"tumb:" + secondsOf(size).text(), size.count(), size.count()}, options, 5s);
}

WindowedStream Stream::sliding(Duration size, Duration slide, const WindowOptions &options) const
{
    require(slide > 0s && size % slide == 0s && size / slide <= 1000,
            "a sliding window's size must be 1 to 1,000 times its slide");
    const std::string tag = "slide:" + secondsOf(size).text() + ':' + secondsOf(slide).text();
    return withWindow(*m_plan, "window-sliding",
                      {{"size", secondsOf(size)}, {"slide", secondsOf(slide)}},
                      {tag, size.count(), slide.count()}, options, 5s);
}

WindowedStream Stream::session(Duration gap, const WindowOptions &options) const
{
    return withWindow(*m_plan, "window-session", {{"gap", secondsOf(gap)}},
                      {"sess:" + secondsOf(gap).text(), gap.count()}, options, 1s);
}

WindowedStream Stream::cron(Every every, const WindowOptions &options) const
{
    constexpr auto periods = std::to_array<std::pair<std::string_view, Duration>>(
        {{"second", 1s}, {"minute", 1min}, {"hour", 1h}, {"day", 24h}, {"week", 7 * 24h}});
    constexpr Duration firstMonday = std::chrono::days(4);
    const auto [name, size] = periods.at(std::size_t(every));
    return withWindow(
        *m_plan, "window-cron", {{"every", name}},
        {"cron:" + std::string(name), size.count(), size.count(), firstMonday.count()}, options,
        30s);
}

ResultStream Stream::gate(Gate gate) const
{
    require(gate != nullptr, "gate needs a function");
    const std::shared_ptr<Plan> longer = extended(*m_plan, "gate");
    longer->gate = std::move(gate);
    return Access::stage<ResultStream>(longer);
}

Pipeline Stream::to(std::string_view queue, std::optional<Field> partition) const
{
    return withSink(*m_plan, queue, std::move(partition));
}

Pipeline Stream::forEach(Action action) const
{
    return withAction(*m_plan, std::move(action));
}

ResultStream WindowedStream::reduce(const Json &initial, Reducer reducer) const
{
    require(reducer != nullptr, "reduce needs a function");
    const std::shared_ptr<Plan> longer = extended(*m_plan, "reduce", {{"hasInitial", true}});
    longer->initial = initial;
    longer->reducer = std::move(reducer);
    return Access::stage<ResultStream>(longer);
}

ResultStream WindowedStream::aggregate(const std::vector<Measure> &measures) const
{
    std::vector<Json> names;
    Json initial = Json::object({});
    for (const Measure &measure : measures) {
        const bool isCount = measure.kind == Measure::Kind::Count;
        require(isCount || measure.of, "the measure " + measure.name + " has no field to read");
        names.emplace_back(measure.name);
        initial = initial.with(
            {measure.name, isCount || measure.kind == Measure::Kind::Sum ? Json(0) : Json()});
    }
    require(!names.empty() && initial.members().size() == names.size(),
            "aggregate needs one or more measures, each with a name of its own");

    const std::shared_ptr<Plan> longer =
        extended(*m_plan, "aggregate", {{"fields", Json::array(names)}});
    longer->initial = initial;
    longer->reducer = [measures](const Json &soFar, const Record &record) {
        Members members = soFar.members();
        for (std::size_t index = 0; index < measures.size(); ++index)
            members.at(index).value = measured(measures[index], members.at(index).value, record);
        return Json::object(members);
    };
    longer->finish = withAverages;
    return Access::stage<ResultStream>(longer);
}

ResultStream ResultStream::map(Map map) const
{
    return Access::stage<ResultStream>(withMap(*m_plan, std::move(map)));
}

ResultStream ResultStream::filter(Filter filter) const
{
    return Access::stage<ResultStream>(withFilter(*m_plan, std::move(filter)));
}

ResultStream ResultStream::flatMap(FlatMap flatMap) const
{
    return Access::stage<ResultStream>(withFlatMap(*m_plan, std::move(flatMap)));
}

Pipeline ResultStream::to(std::string_view queue, std::optional<Field> partition) const
{
    return withSink(*m_plan, queue, std::move(partition));
}

Pipeline ResultStream::forEach(Action action) const
{
    return withAction(*m_plan, std::move(action));
}

} // namespace laneway::client
