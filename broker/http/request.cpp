#include "http/request.h"

namespace laneway {

namespace {

std::optional<std::string_view> lastNamed(const NamedValues &values, std::string_view name)
{
    for (auto entry = values.rbegin(); entry != values.rend(); ++entry) {
        if (entry->first == name)
            return entry->second;
    }
    return std::nullopt;
}

} // namespace

std::optional<std::string_view> Request::parameter(std::string_view name) const
{
    return lastNamed(query, name);
}

std::optional<std::string_view> Request::header(std::string_view name) const
{
    return lastNamed(headers, name);
}

} // namespace laneway
