#pragma once

#include "cli/input.h"

namespace laneway::cli {

/// The documents of a YAML or JSON text, each as JSON. Empty ones are left out. Every scalar
/// becomes a string, so that a name like `007` or `no` stays as it was typed.
[[nodiscard]] std::vector<Record> readYaml(const std::string &text, Faults &faults);

} // namespace laneway::cli
