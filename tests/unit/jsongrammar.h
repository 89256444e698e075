#pragma once

#include <string_view>

namespace laneway::test {

/// Whether `text` is a JSON-text of RFC 8259 in the UTF-8 of RFC 3629. It follows their grammars
/// byte by byte and shares nothing with the broker's scanner, whose judge it is.
[[nodiscard]] bool isJsonText(std::string_view text);

} // namespace laneway::test
