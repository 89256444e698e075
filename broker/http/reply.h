#pragma once

#include "http/request.h"
#include "model/result.h"

#include <memory>
#include <string>
#include <string_view>

namespace laneway {

class BodyStream;

struct Reply {
    int status = 200;
    std::string body;
    std::string contentType = "application/json";
    /// Any further headers. The adapter writes those that frame the message.
    NamedValues headers;
    /// What follows `body`, for a reply too large to hold at once.
    std::shared_ptr<BodyStream> rest;
    /// The request changed nothing, so a server short of memory may answer 503 instead.
    bool isRepeatable = false;

    static Reply json(std::string text, int status = 200);
    /// 204, with neither a body nor a Content-Length.
    static Reply noContent();
    /// `{"error": message}`.
    static Reply failure(int status, std::string_view message);
    /// The same with the error's details, and the status for its kind. A 503 has a Retry-After.
    static Reply failure(const Error &error);
};

} // namespace laneway
