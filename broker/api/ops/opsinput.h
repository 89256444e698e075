#pragma once

#include "api/router.h"
#include "model/json.h"

#include <limits>
#include <vector>

namespace laneway {

/// One input of an operations route: a query parameter, or a member of a body.
struct Parameter {
    enum class Type {
        Name,    ///< Of a queue, partition, group or label.
        Text,    ///< Up to `highest` bytes, without NUL.
        Integer, ///< From `lowest` to `highest`.
        Number,  ///< From 0, with or without a fraction.
        Flag,
        Time,   ///< As people type it, in the zone that the input `zone` names.
        Choice, ///< One of `choices`.
        Id,     ///< A UUID.
        Object, ///< Only in a body: one that has `members`, or without them any object.
        IdList, ///< Up to 1,000 UUIDs; in a query, with commas between.
    };

    std::string_view name;
    Type type = Type::Name;
    bool isRequired = false;
    std::vector<std::string_view> choices;
    std::int64_t lowest = 0;
    std::int64_t highest = std::numeric_limits<std::int64_t>::max();
    const std::vector<Parameter> *members = nullptr;
};

using ParameterList = std::vector<Parameter>;

/// `own` and those of a page: limit, after, q, order, and sort as one of `sorts`.
[[nodiscard]] ParameterList paged(ParameterList own, std::vector<std::string_view> sorts = {});

/// The query parameters as a JSON object for SQL, checked and typed, with times in RFC 3339.
/// Empty ones are left out, and one that is not listed is refused.
[[nodiscard]] Result<std::string> readQuery(const Call &call, const ParameterList &parameters);

/// The same for the members of an object. A null stays, where the member is not required.
[[nodiscard]] Result<std::string> readMembers(JsonValue object, const ParameterList &parameters);

/// Answers with the JSON that `sql` gives for the tenant ($1) and the query as text ($2).
QCoro::Task<Result<Reply>> answerQuery(const Call &call, const char *sql,
                                       const ParameterList &parameters);

} // namespace laneway
