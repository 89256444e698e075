#pragma once

#include <QString>

#include <vector>

namespace laneway {

/// One line of a payload as it is shown. It points into the text, and so keeps every digit.
struct PayloadLine {
    enum class Kind : quint8 { Text, String, Number, Open, Close };

    /// A member's name with its quotes; empty for none.
    int keyBegin = 0;
    int keySize = 0;
    int valueBegin = 0;
    int valueSize = 0;
    /// For Open: the line that closes it, and how many members or elements it has.
    int close = 0;
    int children = 0;
    quint8 indent = 0;
    Kind kind = Kind::Text;
    bool hasComma = false;
};

/// Why `text` is not JSON; empty if it is.
QString jsonError(const QString &text);

/// Indents JSON, a value to a line, and breaks lines at `columns`. Other text is only broken.
std::vector<PayloadLine> layOutPayload(const QString &text, int columns);

} // namespace laneway
