#pragma once

#include <cstddef>
#include <string>

namespace laneway {

struct SpoolOptions {
    std::string directory;
    std::size_t capBytes = std::size_t(1) << 30;

    [[nodiscard]] bool isOn() const { return !directory.empty() && capBytes > 0; }
};

} // namespace laneway
