#include "ops/operations/carrier.h"

#include "ops/letters/sending.h"

#include <map>

namespace laneway {

Carrier carrierOf(std::string_view action)
{
    static const std::map<std::string_view, Carrier> carriers{
        {"push", carryStaged},
        {"redrive", carryRedrive},
        {"resend", carryStaged},
    };
    const auto found = carriers.find(action);
    return found == carriers.end() ? nullptr : found->second;
}

} // namespace laneway
