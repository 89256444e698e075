#include "fuzz/fuzztarget.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>

namespace laneway::test {

std::span<const FuzzTarget *const> fuzzTargets()
{
    static constexpr std::array targets{&httpTarget,  &importTarget, &jsonTarget, &segmentTarget,
                                        &spoolTarget, &timeTarget,   &tokenTarget};
    return targets;
}

void require(bool holds, std::source_location place)
{
    if (holds)
        return;
    std::fprintf(stderr, "%s:%u: a property does not hold\n", place.file_name(), place.line());
    std::abort();
}

std::string_view takeLine(std::string_view &input)
{
    const std::string_view line = input.substr(0, input.find('\n'));
    input.remove_prefix(std::min(input.size(), line.size() + 1));
    return line;
}

} // namespace laneway::test
