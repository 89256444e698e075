#pragma once

#include "laneway/keyvalue.h"
#include "laneway/timer.h"

namespace laneway::client {

/// Steps that Client::commit() applies together or not at all.
class LANEWAY_PUBLIC Transaction
{
public:
    Transaction();
    Transaction(Transaction &&) noexcept;
    Transaction &operator=(Transaction &&) noexcept;
    ~Transaction();

    /// Completes the message and those before it in its partition, if their lease is still live.
    Transaction &ack(const Message &message);
    Transaction &push(const NewMessage &message);
    /// If its condition fails, so does the transaction.
    Transaction &write(const Write &write);
    Transaction &schedule(const Timer &timer);
    Transaction &cancelTimer(std::string_view queue, std::string_view key);

    struct Steps;

private:
    friend struct detail::Access;

    std::unique_ptr<Steps> m_steps;
};

enum class [[nodiscard]] Commit{
    Done,
    /// Nothing was applied: a pushed transaction id is in its partition already.
    Duplicate,
    /// Nothing was applied: a write's condition does not hold.
    ConditionFailed,
};

} // namespace laneway::client
