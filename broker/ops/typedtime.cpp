#include "ops/typedtime.h"

namespace laneway {

Result<Timestamp> readTypedTime(std::string_view field, std::string_view text,
                                std::string_view /*zone*/, Timestamp /*now*/)
{
    if (const std::optional<Timestamp> time = parseTime(text))
        return *time;
    return Error::invalid(std::string(field) + " must be a time");
}

} // namespace laneway
