#pragma once

#include "laneway/message.h"

#include <type_traits>

namespace laneway::client {

/// What flows through a stream: first a message's payload, and after a window its result.
struct Record {
    Json value{};
    /// What windows and gates keep state by, within a partition. The partition's id until keyBy().
    std::string key{};
    /// The name of the source partition.
    std::string partition{};
    /// Null in a window's result. Valid until the step returns.
    const Message *message = nullptr;
    /// In a window's result: it covers the start, and not the end.
    Time windowStart{};
    Time windowEnd{};
};

/// Something to read from a record: a member of its value by name, or what a function returns.
class Field
{
public:
    Field(const char *member) : Field(std::string(member)) {}
    Field(std::string member)
        : m_read([name = std::move(member)](const Record &record) { return record.value[name]; })
    {
    }
    template <std::invocable<const Record &> Function>
    Field(Function read) requires(!std::same_as<Function, Field>)
        : m_read([read = std::move(read)](const Record &record) { return Json(read(record)); })
    {
    }

    Json operator()(const Record &record) const { return m_read(record); }

private:
    std::function<Json(const Record &)> m_read;
};

} // namespace laneway::client
