#pragma once

#include <string>
#include <string_view>

/// What Qt Core does for the library, declared here so that few files need its headers.
namespace laneway::client::detail {

std::string percentEncoded(std::string_view text);
std::string toBase64(std::string_view bytes);
std::string fromBase64(std::string_view text);
/// In lower-case hex.
std::string sha256(std::string_view bytes);
/// A random UUID, which a forked child does not repeat.
std::string mintId();

} // namespace laneway::client::detail
