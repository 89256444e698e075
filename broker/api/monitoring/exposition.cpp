#include "api/monitoring/exposition.h"

#include <charconv>

namespace laneway {

std::string decimalText(double number)
{
    std::array<char, 400> text{};
    const auto written =
        std::to_chars(text.data(), text.data() + text.size(), number, std::chars_format::fixed);
    return {text.data(), written.ptr};
}

Exposition &Exposition::family(std::string_view name, std::string_view help)
{
    return begin(name, help, name.ends_with("_total") ? "counter" : "gauge");
}

Exposition &Exposition::histogramFamily(std::string_view name, std::string_view help)
{
    return begin(name, help, "histogram");
}

Exposition &Exposition::sample(double value, const Labels &labels)
{
    return line("", decimalText(value), labels);
}

Exposition &Exposition::sample(std::string_view number, const Labels &labels)
{
    return line("", number, labels);
}

Exposition &Exposition::histogram(const Latencies &latencies, Labels labels)
{
    std::int64_t below = 0;
    for (std::size_t i = 0; i < latencies.buckets.size(); ++i) {
        const std::string bound =
            i < Latencies::bounds.size() ? decimalText(Latencies::bounds[i]) : "+Inf";
        below += latencies.buckets[i];
        labels.emplace_back("le", bound);
        line("_bucket", std::to_string(below), labels);
        labels.pop_back();
    }
    line("_sum", decimalText(latencies.sum), labels);
    return line("_count", std::to_string(latencies.count), labels);
}

Exposition &Exposition::begin(std::string_view name, std::string_view help, std::string_view type)
{
    m_family = name;
    m_text.append("# HELP ").append(name).append(" ").append(help);
    m_text.append("\n# TYPE ").append(name).append(" ").append(type).append("\n");
    return *this;
}

Exposition &Exposition::line(std::string_view suffix, std::string_view number, const Labels &labels)
{
    m_text.append(m_family).append(suffix);
    char separator = '{';
    for (const auto &[name, value] : labels) {
        m_text.append(1, std::exchange(separator, ',')).append(name).append("=\"");
        for (const char character : value) {
            if (character == '\\' || character == '"' || character == '\n')
                m_text += '\\';
            m_text += character == '\n' ? 'n' : character;
        }
        m_text += '"';
    }
    m_text.append(labels.empty() ? " " : "} ").append(number).append("\n");
    return *this;
}

} // namespace laneway
