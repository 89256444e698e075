#pragma once

#include "api/input.h"
#include "ops/report.h"
#include "ops/storedmessage.h"

namespace laneway {

/// A greater `limit` is lowered to this.
inline constexpr std::int64_t largestLimit = 10'000;

[[nodiscard]] inline TenantAccess accessOf(const Call &call)
{
    return {call.engine, call.tenant};
}

/// Reads the parameters that the administration routes share.
class AdminParameters : public Parameters
{
public:
    using Parameters::Parameters;

    /// A whole number that is not negative.
    std::optional<std::int64_t> count(std::string_view parameter);
    /// `limit` and `offset`.
    Paging paging(std::optional<std::int64_t> defaultLimit);
    /// `from` and `to`, where `to` takes in the whole of the `unit` that it falls in.
    Period period(std::chrono::milliseconds unit);
    /// The label filter `namespace`, or its alias `ns`.
    NameFilter namespaceLabel();
};

/// parseBody(), where no body at all stands for an empty object.
[[nodiscard]] Result<JsonDocument> parseOptionalBody(const Call &call);

/// The address that these two pieces of a request spell. It points into `transactionId`.
[[nodiscard]] MessageAddress readAddress(Input &input, std::string_view partitionId,
                                         std::string_view transactionId);

} // namespace laneway
