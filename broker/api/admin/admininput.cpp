#include "api/admin/admininput.h"

#include "model/limits.h"
#include "model/text.h"

#include <algorithm>
#include <limits>

namespace laneway {

std::optional<std::int64_t> AdminParameters::count(std::string_view parameter)
{
    const std::optional<std::int64_t> value = integer(parameter);
    if (value.value_or(0) >= 0)
        return value;
    refuse(std::string(parameter) + " must not be negative");
    return std::nullopt;
}

Paging AdminParameters::paging(std::optional<std::int64_t> defaultLimit)
{
    // Past any real list, and small enough that adding a limit cannot overflow.
    constexpr std::int64_t largestOffset = std::numeric_limits<std::int64_t>::max() / 2;
    const std::optional<std::int64_t> limit = count("limit");
    return {limit ? std::min(*limit, largestLimit) : defaultLimit,
            std::min(count("offset").value_or(0), largestOffset)};
}

Period AdminParameters::period(std::chrono::milliseconds unit)
{
    Period period{.from = time("from")};
    if (const std::optional<Timestamp> to = time("to"))
        period.before = *to - (to->time_since_epoch() % unit + unit) % unit + unit;
    return period;
}

NameFilter AdminParameters::namespaceLabel()
{
    return name(text("namespace") ? "namespace" : "ns");
}

Result<JsonDocument> parseOptionalBody(const Call &call)
{
    return trimmed(call.request.body).empty() ? JsonDocument::parse("{}") : parseBody(call);
}

MessageAddress readAddress(Input &input, std::string_view partitionId,
                           std::string_view transactionId)
{
    const std::optional<Uuid> uuid = Uuid::parse(partitionId);
    if (!uuid)
        input.refuse("partitionId must be a UUID, not `" + clipped(partitionId, 40) + "`");
    if (transactionId.size() > limits::transactionIdBytes) {
        input.refuse("transactionId exceeds the " + std::to_string(limits::transactionIdBytes)
                     + "-byte limit");
    }
    return {uuid.value_or(Uuid()), transactionId};
}

} // namespace laneway
