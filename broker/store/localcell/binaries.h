#pragma once

#include "model/result.h"

#include <QString>

#include <optional>

namespace laneway {

/// Gives the folder of the PostgreSQL server programs to use: those of `dataVersion`, the major
/// version of existing data, or else the newest installed. Only `chosenDirectory` is considered
/// unless it is empty. An error says what to install.
Result<QString> findServerBinaries(const QString &chosenDirectory, std::optional<int> dataVersion);

} // namespace laneway
