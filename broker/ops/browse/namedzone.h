#pragma once

#include "model/timestamp.h"

#include <QString>
#include <QTimeZone>

#include <vector>

namespace laneway {

/// A time zone as someone named it.
class NamedZone
{
public:
    struct Offsets {
        /// Two where the clocks change, the one from before the change first.
        std::vector<std::chrono::seconds> all;
        /// No clock showed that time, so these are the offsets on either side of it.
        bool isSkipped = false;
    };

    /// Every zone that an IANA name, an abbreviation or an offset can mean, in any case.
    static std::vector<NamedZone> all(const QString &name);

    [[nodiscard]] std::chrono::seconds offsetAt(Timestamp time) const;
    /// The offsets from UTC when this zone's clocks show what UTC's show at `clock`.
    [[nodiscard]] Offsets offsetsOf(Timestamp clock) const;
    /// Like "Europe/Rome, UTC+01:00".
    [[nodiscard]] QString describe(std::chrono::seconds offset) const;

private:
    NamedZone(QString name, std::chrono::seconds offset);
    explicit NamedZone(const QTimeZone &rules);

    QString m_name;
    /// Not valid for a fixed offset.
    QTimeZone m_rules;
    std::chrono::seconds m_offset{};
};

} // namespace laneway
