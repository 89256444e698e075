#pragma once

#include "store/async.h"

#include <string>
#include <unordered_map>
#include <vector>

namespace laneway {

/// Lets callers that need the same lookup at the same time share one.
template <typename T>
class SingleFlight
{
public:
    /// Calls `lookUp`, which returns a task, unless one for `key` is under way.
    template <typename LookUp>
    QCoro::Task<T> run(std::string key, LookUp lookUp)
    {
        if (const auto [flight, isFirst] = m_flights.try_emplace(key); !isFirst) {
            Completion<T> shared;
            flight->second.push_back(&shared);
            co_return co_await shared.wait();
        }
        const T result = co_await lookUp();
        // The first caller goes on last, so those who joined must not rely on arrival order.
        const auto flight = m_flights.extract(key);
        for (Completion<T> *follower : flight.mapped())
            follower->finish(result);
        co_return result;
    }

private:
    std::unordered_map<std::string, std::vector<Completion<T> *>> m_flights;
};

} // namespace laneway
