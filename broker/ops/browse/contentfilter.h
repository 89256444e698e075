#pragma once

#include "model/message.h"

#include <string>
#include <vector>

namespace laneway {

/// What a search asks of a message's payload and envelope. docs/search.md gives the rules.
class ContentFilter
{
public:
    /// An empty argument asks nothing. `value` needs a `field`.
    ContentFilter(std::string_view text, std::string_view field, std::string_view value);

    [[nodiscard]] bool isEmpty() const { return m_spellings.empty() && m_field.empty(); }
    [[nodiscard]] bool matches(const Message &message);

private:
    bool holdsText(std::string_view content);
    [[nodiscard]] bool holdsField(std::string_view json) const;

    /// The ways in which JSON can write the text, in lower case.
    std::vector<std::string> m_spellings;
    std::string m_field;
    std::string m_value;
    /// Kept between messages to save an allocation.
    std::string m_lowered;
};

} // namespace laneway
