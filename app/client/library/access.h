#pragma once

#include "laneway/json.h"

namespace laneway::client::detail {

/// The library's way into the private parts of its public classes.
struct Access {
    /// `text` is known to be JSON; empty stands for null.
    static Json json(std::string_view text)
    {
        Json value;
        if (!text.empty())
            value.m_text = text;
        return value;
    }

    static auto &transport(const auto &client) { return *client.m_transport; }
    static auto &steps(const auto &transaction) { return *transaction.m_steps; }
    static auto &operation(const auto &write) { return write.m_operation; }
    static auto &plan(const auto &stream) { return *stream.m_plan; }

    template <typename Stage>
    static Stage stage(auto sharedPlan)
    {
        Stage made;
        made.m_plan = std::move(sharedPlan);
        return made;
    }
};

/// Throws Invalid with `complaint` unless `holds`.
inline void require(bool holds, std::string_view complaint)
{
    if (!holds)
        throw Error(Error::Kind::Invalid, std::string(complaint));
}

/// What the exception being handled says.
inline std::string caughtText()
{
    try {
        throw;
    } catch (const std::exception &exception) {
        return exception.what();
    } catch (...) {
        return "an exception that is not a std::exception";
    }
}

} // namespace laneway::client::detail
