#pragma once

#include "http/request.h"
#include "model/result.h"

#include <string>
#include <string_view>

namespace laneway {

struct Reply {
    int status = 200;
    std::string body;
    std::string contentType = "application/json";
    /// Any further headers. The adapter writes those that frame the message.
    NamedValues headers;

    static Reply json(std::string text, int status = 200);
    /// 204, with neither a body nor a Content-Length.
    static Reply noContent();
    /// `{"error": message}`.
    static Reply failure(int status, std::string_view message);
    /// The same, with 400 for Invalid, 404 for NotFound, 500 for Internal, and otherwise 503 with
    /// a Retry-After.
    static Reply failure(const Error &error);
};

} // namespace laneway
