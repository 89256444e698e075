#pragma once

#include "model/result.h"

#include <QString>

namespace laneway {

/// An error's message, with a capital and a full stop.
inline QString sentence(const Error &error)
{
    const QString text = QString::fromStdString(error.message).trimmed();
    return text.left(1).toUpper() + text.mid(1) + (text.endsWith('.') ? "" : ".");
}

} // namespace laneway
