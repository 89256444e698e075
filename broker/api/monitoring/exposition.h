#pragma once

#include "engine/meters/latencies.h"

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace laneway {

/// Writes Prometheus's text format, version 0.0.4.
class Exposition
{
public:
    /// Only the values may come from users.
    using Labels = std::vector<std::pair<std::string_view, std::string_view>>;

    /// Begins a counter if the name ends in `_total`, and otherwise a gauge.
    Exposition &family(std::string_view name, std::string_view help);
    Exposition &histogramFamily(std::string_view name, std::string_view help);
    [[nodiscard]] std::string_view currentFamily() const { return m_family; }

    // Each adds a series to the current family.
    Exposition &sample(double value, const Labels &labels = {});
    Exposition &sample(std::string_view number, const Labels &labels);
    Exposition &histogram(const Latencies &latencies, Labels labels);

    [[nodiscard]] std::string take() { return std::move(m_text); }

private:
    Exposition &begin(std::string_view name, std::string_view help, std::string_view type);
    Exposition &line(std::string_view suffix, std::string_view number, const Labels &labels);

    std::string m_text;
    std::string m_family;
};

/// The shortest text that reads back as the number, without an exponent.
[[nodiscard]] std::string decimalText(double number);

} // namespace laneway
