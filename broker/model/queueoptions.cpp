#include "model/queueoptions.h"

#include "model/jsonwriter.h"
#include "model/names.h"
#include "model/text.h"

#include <algorithm>
#include <array>
#include <limits>

namespace laneway {
namespace {

constexpr int lowestInt = std::numeric_limits<int>::min();
constexpr int highestInt = std::numeric_limits<int>::max();

struct Option {
    std::string_view name;
    std::variant<int QueueOptions::*, bool QueueOptions::*, double QueueOptions::*,
                 QueueOptions::OnExhausted QueueOptions::*>
        member;
    /// A number outside these is refused for an option of Laneway's own, and for one of Queen's
    /// is moved to the nearer bound.
    int lowest = lowestInt;
    int highest = highestInt;
    bool isOwn = false;
};

constexpr Option own(std::string_view name, auto member, int lowest = 0, int highest = highestInt)
{
    return {name, member, lowest, highest, true};
}

using O = QueueOptions;
constexpr std::array options{
    Option{"leaseTime", &O::leaseTime},
    Option{"retryLimit", &O::retryLimit},
    Option{"deadLetterQueue", &O::deadLetterQueue},
    Option{"dlqAfterMaxRetries", &O::dlqAfterMaxRetries},
    Option{"delayedProcessing", &O::delayedProcessing},
    Option{"windowBuffer", &O::windowBuffer},
    Option{"minPopWaitTime", &O::minPopWaitTime, 0, 60'000},
    Option{"retentionEnabled", &O::retentionEnabled},
    Option{"retentionSeconds", &O::retentionSeconds},
    Option{"completedRetentionSeconds", &O::completedRetentionSeconds},
    Option{"maxWaitTimeSeconds", &O::maxWaitTimeSeconds},
    Option{"dedupWindowSeconds", &O::dedupWindowSeconds, 0},
    Option{"encryptionEnabled", &O::encryptionEnabled},
    Option{"priority", &O::priority},
    Option{"retryDelay", &O::retryDelay},
    Option{"maxSize", &O::maxSize},
    Option{"ttl", &O::ttl},
    own("retryBackoffMs", &O::retryBackoffMs),
    own("retryBackoffMultiplier", &O::retryBackoffMultiplier, 1, 100),
    own("retryBackoffMaxMs", &O::retryBackoffMaxMs),
    own("maxDeliveries", &O::maxDeliveries),
    own("onExhausted", &O::onExhausted),
    own("deadLetterExpired", &O::deadLetterExpired),
    own("dedupByContent", &O::dedupByContent),
    own("deadLetterRetentionSeconds", &O::deadLetterRetentionSeconds),
    own("traceRetentionSeconds", &O::traceRetentionSeconds),
    own("shovelIntervalSeconds", &O::shovelIntervalSeconds),
    own("shovelRatePerSecond", &O::shovelRatePerSecond, 1, 100'000),
    own("shovelMaxRedrives", &O::shovelMaxRedrives, 1, 1000),
};

std::string_view scalarText(JsonValue value)
{
    return value.isString() ? trimmed(value.text()) : value.raw();
}

std::string rangeOf(const Option &option)
{
    return " from " + std::to_string(option.lowest) + " to " + std::to_string(option.highest);
}

/// Each returns what the value should have been, or nothing once it is stored.
std::optional<std::string> assign(int &target, const Option &option, JsonValue value)
{
    const auto number = value.isString() ? parseInteger(scalarText(value)) : value.toInteger();
    if (option.isOwn && (!number || *number < option.lowest || *number > option.highest))
        return "a whole number" + rangeOf(option);
    if (!number || *number < lowestInt || *number > highestInt)
        return "a whole number, at most " + std::to_string(highestInt);
    target = std::clamp(int(*number), option.lowest, option.highest);
    return std::nullopt;
}

std::optional<std::string> assign(bool &target, const Option &, JsonValue value)
{
    const std::optional<bool> flag = parseBool(scalarText(value));
    if (!flag)
        return "true or false";
    target = *flag;
    return std::nullopt;
}

std::optional<std::string> assign(double &target, const Option &option, JsonValue value)
{
    const Result<JsonDocument> text = JsonDocument::parse(scalarText(value));
    const std::optional<double> number = text ? text->root().toDouble() : std::nullopt;
    if (!number || *number < option.lowest || *number > option.highest)
        return "a number" + rangeOf(option);
    target = *number;
    return std::nullopt;
}

std::optional<std::string> assign(O::OnExhausted &target, const Option &, JsonValue value)
{
    if (value.text() != "deadLetter" && value.text() != "hold")
        return R"("deadLetter" or "hold")";
    target = value.text() == "hold" ? O::OnExhausted::Hold : O::OnExhausted::DeadLetter;
    return std::nullopt;
}

const char *shown(O::OnExhausted choice)
{
    return choice == O::OnExhausted::Hold ? "hold" : "deadLetter";
}

auto shown(auto value)
{
    return value;
}

Result<> read(QueueOptions &target, const Option &option, JsonValue value)
{
    if (value.isAbsent())
        return Done{};
    const auto assignTo = [&](auto member) { return assign(target.*member, option, value); };
    if (const std::optional<std::string> wanted = std::visit(assignTo, option.member)) {
        return Error::invalid(std::string(option.name) + " must be " + *wanted + ", not "
                              + clipped(value.raw(), 40));
    }
    return Done{};
}

void write(JsonWriter &json, const Option &option, const QueueOptions &source)
{
    std::visit([&](auto member) { json.field(option.name, shown(source.*member)); }, option.member);
}

std::size_t editDistance(std::string_view a, std::string_view b)
{
    std::vector<std::size_t> row(b.size() + 1);
    for (std::size_t j = 0; j <= b.size(); ++j)
        row[j] = j;
    for (const char letter : a) {
        std::size_t diagonal = row[0]++;
        for (std::size_t j = 1; j <= b.size(); ++j) {
            const std::size_t replaced = diagonal + ((letter | 0x20) == (b[j - 1] | 0x20) ? 0 : 1);
            diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
        }
    }
    return row.back();
}

std::string unknownOptionWarning(std::string_view key)
{
    const std::string name = clipped(key, 80);
    const auto distance = [&](const Option &option) { return editDistance(name, option.name); };
    const Option &nearest = *std::ranges::min_element(options, {}, distance);
    std::string warning = name + " is not an option and was ignored";
    if (distance(nearest) <= std::max<std::size_t>(nearest.name.size() / 4, 1))
        warning += "; did you mean " + std::string(nearest.name) + "?";
    return warning;
}

std::vector<std::string> strayKeyWarnings(JsonValue body, JsonValue given)
{
    constexpr std::size_t most = 20;
    constexpr std::array<std::string_view, 5> ownKeys{"queue", "namespace", "task", "mode",
                                                      "options"};
    const auto isOption = [](std::string_view key) {
        return std::ranges::find(options, key, &Option::name) != options.end();
    };
    std::vector<std::string> warnings;
    for (const JsonValue value : given) {
        if (warnings.size() < most && !isOption(value.name())
            && std::ranges::find(ownKeys, value.name()) == ownKeys.end())
            warnings.push_back(unknownOptionWarning(value.name()));
    }
    if (!body["options"].isObject())
        return warnings;
    for (const JsonValue value : body) {
        if (warnings.size() < most && isOption(value.name()))
            warnings.push_back(std::string(value.name()) + " was ignored: it belongs in `options`");
    }
    return warnings;
}

Result<std::string> readName(JsonValue value, const std::string &field)
{
    if (!value.isString())
        return Error::invalid(field + " must be a string");
    if (const std::optional<std::string> fault = nameFault(value.text()))
        return Error::invalid(field + " " + *fault);
    if (value.hasUnpairedSurrogate())
        return Error::invalid(field + " holds an unpaired surrogate");
    return std::string(value.text());
}

} // namespace

QueueOptions QueueOptions::fromJson(std::string_view json)
{
    QueueOptions stored;
    if (const Result<JsonDocument> document = JsonDocument::parse(json)) {
        for (const Option &option : options)
            static_cast<void>(read(stored, option, document->root()[option.name]));
    }
    return stored;
}

std::string QueueOptions::toJson() const
{
    JsonWriter json;
    json.beginObject();
    for (const Option &option : options)
        write(json, option, *this);
    return json.endObject().take();
}

RetryPolicy QueueOptions::retryPolicy() const
{
    return {.retryLimit = retryLimit,
            .keepsDeadLetters = deadLetterQueue || dlqAfterMaxRetries,
            .maxDeliveries = maxDeliveries,
            .holdsWhenExhausted = onExhausted == OnExhausted::Hold,
            .backoffMs = retryBackoffMs,
            .backoffMultiplier = retryBackoffMultiplier,
            .backoffMaxMs = retryBackoffMaxMs};
}

std::vector<std::string> QueueOptions::warnings() const
{
    const QueueOptions defaults;
    std::vector<std::string> found;
    const auto warnIf = [&found](bool condition, const char *sentence) {
        if (condition)
            found.emplace_back(sentence);
    };
    warnIf(leaseTime < 1, "leaseTime is below 1, so leases last 1 second");
    warnIf(retentionSeconds > 0 && !retentionEnabled,
           "retentionSeconds has no effect until retentionEnabled is true");
    warnIf(completedRetentionSeconds > 0 && !retentionEnabled,
           "completedRetentionSeconds has no effect until retentionEnabled is true");
    warnIf(retentionEnabled && retentionSeconds <= 0 && completedRetentionSeconds <= 0,
           "retentionEnabled deletes nothing until retentionSeconds or completedRetentionSeconds "
           "is set");
    warnIf(deadLetterQueue != dlqAfterMaxRetries,
           "dead letters are still kept: deadLetterQueue and dlqAfterMaxRetries must both be false "
           "to turn them off");
    warnIf(retryBackoffMs == 0 && retryBackoffMultiplier != defaults.retryBackoffMultiplier,
           "retryBackoffMultiplier has no effect until retryBackoffMs is set");
    warnIf(retryDelay != defaults.retryDelay,
           "retryDelay is stored but has no effect; retryBackoffMs delays retries");
    warnIf(maxSize != defaults.maxSize, "maxSize is stored but has no effect");
    warnIf(ttl != defaults.ttl, "ttl is stored but has no effect; a push item takes ttlSeconds");
    return found;
}

Result<QueueChange> QueueChange::parse(JsonValue body)
{
    if (!body["queue"].isString())
        return Error::invalid("queue is required");
    Result<std::string> queue = readName(body["queue"], "queue");
    if (!queue)
        return queue.error();
    if (!body["options"].isAbsent() && !body["options"].isObject())
        return Error::invalid("options must be an object");
    const JsonValue mode = body["mode"];
    const bool merges = mode.text() == "merge";
    if (!mode.isAbsent() && !merges && mode.text() != "replace")
        return Error::invalid(R"(mode must be "replace" or "merge")");

    const JsonValue given = body["options"].isObject() ? body["options"] : body;
    QueueChange change{.queue = std::move(*queue), .warnings = strayKeyWarnings(body, given)};
    for (auto [field, label] :
         {std::pair("namespace", &change.namespaceLabel), std::pair("task", &change.taskLabel)}) {
        const JsonValue value = given[field].isAbsent() ? body[field] : given[field];
        if (value.isAbsent() && merges)
            continue;
        Result<std::string> text = value.isAbsent() ? std::string() : readName(value, field);
        if (!text)
            return text.error();
        *label = std::move(*text);
    }

    QueueOptions values;
    JsonWriter json;
    json.beginObject();
    for (const Option &option : options) {
        const JsonValue value = given[option.name];
        if (const Result<> stored = read(values, option, value); !stored)
            return stored.error();
        if (!(merges || option.isOwn) || !value.isMissing())
            write(json, option, values);
    }
    change.optionsJson = json.endObject().take();
    return change;
}

} // namespace laneway
