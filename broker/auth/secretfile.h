#pragma once

#include "model/result.h"

namespace laneway {

/// A file's content without its last line break. The error follows the words "must be", and does
/// not quote the path, which may be the secret itself by mistake.
Result<std::string> readSecretFile(const std::string &path);

} // namespace laneway
