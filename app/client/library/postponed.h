#pragma once

#include "laneway/message.h"

namespace laneway::client::detail {

/// The failure of a call that ran out of time, with what its last `Retry-After` asked for.
class Postponed : public Error
{
public:
    Postponed(const Error &error, Duration wait) : Error(error), m_wait(wait) {}

    /// How long to leave the brokers alone after `error`; zero if they did not say.
    static Duration waitAfter(const Error &error)
    {
        const auto *postponed = dynamic_cast<const Postponed *>(&error);
        return postponed != nullptr ? postponed->m_wait : Duration();
    }

private:
    Duration m_wait;
};

} // namespace laneway::client::detail
