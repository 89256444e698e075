#include "http/target.h"

#include "http/syntax.h"

namespace laneway {

using namespace syntax;

namespace {

/// `plus` is what a '+' stands for.
std::string percentDecoded(std::string_view text, char plus)
{
    std::string decoded;
    decoded.reserve(text.size());
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (text[i] == '%' && i + 2 < text.size() && hexValue(text[i + 1]) >= 0
            && hexValue(text[i + 2]) >= 0) {
            decoded += char(hexValue(text[i + 1]) * 16 + hexValue(text[i + 2]));
            i += 2;
        } else {
            decoded += text[i] == '+' ? plus : text[i];
        }
    }
    return decoded;
}

} // namespace

void decodeTarget(std::string_view target, Request &request)
{
    std::string_view path = takeUntil(target, '?');
    const auto parts = std::size_t(std::ranges::count(path, '/'));
    request.path.reserve(parts);
    takeUntil(path, '/');
    for (std::size_t i = 0; i < parts; ++i)
        request.path.push_back(percentDecoded(takeUntil(path, '/'), '+'));

    while (!target.empty()) {
        std::string_view pair = takeUntil(target, '&');
        if (pair.empty())
            continue;
        const std::string_view name = takeUntil(pair, '=');
        request.query.emplace_back(percentDecoded(name, ' '), percentDecoded(pair, ' '));
    }
}

} // namespace laneway
