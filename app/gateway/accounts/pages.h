#pragma once

// The pages that the gateway shows before there is a console. They run no script.

#include "gateway/accounts/options.h"
#include "http/reply.h"

namespace laneway::gateway {

/// Why a form is shown again. The default is none.
struct Complaint {
    int status = 200;
    /// As the API words an error: in lower case, without a full stop.
    std::string text;
};

[[nodiscard]] Reply signInPage(const AccountOptions &options, const std::string &next,
                               const std::string &email = {}, const Complaint &complaint = {});
[[nodiscard]] Reply passwordPage(const std::string &email, const Complaint &complaint = {});
[[nodiscard]] Reply devicePage(const std::string &email, const Complaint &complaint = {});
/// Says that something is done.
[[nodiscard]] Reply noticePage(const std::string &title, const std::string &sentence);

} // namespace laneway::gateway
