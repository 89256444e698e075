#pragma once

#include "model/result.h"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace laneway {

/// The messages of a file that someone brought. docs/transfer.md says what is understood.
struct ImportFile {
    static constexpr std::size_t mostMessages = 1'000'000;

    struct Entry {
        /// Counted from 1.
        int line = 0;
        /// The members of a push item other than its queue, without braces; or why the line cannot
        /// be read.
        Result<std::string> members;
    };

    /// ndjson, json or csv.
    std::string_view format;
    /// A sentence on how it was understood.
    std::string reading;
    std::vector<Entry> entries;

    /// Fails only if no part of the file is of use.
    static Result<ImportFile> read(std::string_view bytes);
};

/// What a column or member of a file stands for.
struct ImportField {
    enum class Kind {
        Text,
        Json,
        /// Written by an export or a pop, and of no use to a push.
        Ignored,
    };

    /// Its name in a push item.
    std::string_view name;
    Kind kind = Kind::Ignored;

    /// Case, spaces, hyphens and underscores do not matter.
    static std::optional<ImportField> named(std::string_view spelling);
};

/// `text` is UTF-8 without a byte order mark. Both stop one entry past the limit.
[[nodiscard]] ImportFile readJsonImport(std::string_view text);
[[nodiscard]] Result<ImportFile> readCsvImport(std::string_view text);

} // namespace laneway
