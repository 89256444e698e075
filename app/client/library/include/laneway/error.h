#pragma once

#include <functional>
#include <stdexcept>
#include <string>

#define LANEWAY_PUBLIC __attribute__((visibility("default")))

namespace laneway::client {

namespace detail {
struct Access;
}

/// What every call of this library throws. what() names the cause.
class LANEWAY_PUBLIC Error : public std::runtime_error
{
public:
    /// Later releases may add kinds.
    enum class Kind {
        Invalid,      ///< The input is wrong; repeating the call cannot help.
        Unauthorized, ///< The token is missing, wrong or expired.
        Forbidden,
        Certificate, ///< The broker's certificate is not trusted.
        Unavailable, ///< No broker could serve the call in time. It had no effect.
        RateLimited, ///< The broker asks for a longer wait than `retryFor` allows.
        InDoubt,     ///< The call may or may not have taken effect.
        LeaseLost,   ///< The message is no longer the caller's to settle.
        Conflict,    ///< A stream's stored state was built by another pipeline.
        BufferFull,
        Callback, ///< The caller's own code threw.
        Broker,   ///< The broker failed, or what answered is not a broker.
    };

    Error(Kind kind, const std::string &message) : std::runtime_error(message), m_kind(kind) {}

    [[nodiscard]] Kind kind() const noexcept { return m_kind; }

private:
    Kind m_kind;
};

/// Hears of a failure in the background, on any of the library's threads. Where none is given, the
/// failure is written to standard error.
using ErrorHandler = std::function<void(const Error &)>;

} // namespace laneway::client
