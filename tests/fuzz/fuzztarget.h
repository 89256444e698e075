#pragma once

#include <source_location>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace laneway::test {

/// A parser, with what must be true of it whatever it is given.
struct FuzzTarget {
    std::string_view name;
    /// Ends the process if a property does not hold for the input.
    void (*check)(std::string_view input);
    /// Well-formed inputs to start from.
    std::vector<std::string> (*seeds)();
};

extern const FuzzTarget httpTarget;
extern const FuzzTarget importTarget;
extern const FuzzTarget jsonTarget;
extern const FuzzTarget segmentTarget;
extern const FuzzTarget spoolTarget;
extern const FuzzTarget timeTarget;
extern const FuzzTarget tokenTarget;

[[nodiscard]] std::span<const FuzzTarget *const> fuzzTargets();

/// Aborts, which is how libFuzzer learns to keep the input.
void require(bool holds, std::source_location place = std::source_location::current());

/// Removes the first line from `input` and returns it, for a target that takes several texts.
std::string_view takeLine(std::string_view &input);

} // namespace laneway::test
