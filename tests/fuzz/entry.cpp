// What libFuzzer calls. It passes over options with two hyphens, so those are this program's:
// --target=NAME chooses the target, and --seeds=FOLDER writes its seeds there first.

#include "fuzz/fuzztarget.h"

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <fstream>

using namespace laneway::test;

namespace {

const FuzzTarget *chosen = nullptr;

std::string_view option(std::span<char *const> arguments, std::string_view prefix)
{
    for (const std::string_view argument : arguments) {
        if (argument.starts_with(prefix))
            return argument.substr(prefix.size());
    }
    return {};
}

} // namespace

/// Without a target that it knows, prints the name of each.
extern "C" int LLVMFuzzerInitialize(int *count, char ***values)
{
    const std::span arguments(*values, std::size_t(*count));
    const std::string_view name = option(arguments, "--target=");
    for (const FuzzTarget *target : fuzzTargets()) {
        if (target->name == name)
            chosen = target;
    }
    if (!chosen) {
        for (const FuzzTarget *target : fuzzTargets())
            std::puts(std::string(target->name).c_str());
        std::exit(name.empty() ? 0 : 2);
    }
    if (const std::string folder(option(arguments, "--seeds=")); !folder.empty()) {
        int number = 0;
        for (const std::string &seed : chosen->seeds())
            std::ofstream(folder + "/seed-" + std::to_string(++number), std::ios::binary) << seed;
    }
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t *data, std::size_t size)
{
    chosen->check({reinterpret_cast<const char *>(data), size});
    return 0;
}
