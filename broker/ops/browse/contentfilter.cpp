#include "ops/browse/contentfilter.h"

#include "model/json.h"
#include "model/jsonwriter.h"

#include <QString>

#include <algorithm>
#include <array>
#include <cstring>

namespace laneway {
namespace {

/// Lowers ASCII letters, eight bytes at a time: a search spends most of its time here.
void lowerInto(std::string &lowered, std::string_view text)
{
    constexpr std::uint64_t ones = 0x0101'0101'0101'0101;
    lowered.assign(text).append(sizeof ones, '\0');
    for (std::size_t at = 0; at < text.size(); at += sizeof ones) {
        std::uint64_t word = 0;
        std::memcpy(&word, &lowered[at], sizeof word);
        const std::uint64_t low = word & (0x7F * ones);
        const std::uint64_t fromA = low + (0x80 - 'A') * ones;
        const std::uint64_t pastZ = low + (0x7F - 'Z') * ones;
        word |= (fromA & ~pastZ & ~word & (0x80 * ones)) >> 2;
        std::memcpy(&lowered[at], &word, sizeof word);
    }
    lowered.resize(text.size());
}

/// `text` with `\uXXXX` for all beyond ASCII and for each of `alsoEscaped`.
std::string unicodeEscaped(const std::string &text, bool escapesNonAscii, QStringView alsoEscaped)
{
    QString escaped;
    for (const QChar unit : QString::fromStdString(text)) {
        if ((escapesNonAscii && unit.unicode() > 0x7F) || alsoEscaped.contains(unit))
            escaped += "\\u" + QString::number(unit.unicode(), 16).rightJustified(4, '0');
        else
            escaped += unit;
    }
    return escaped.toStdString();
}

/// The text as typed, and as the JSON writers of JavaScript, Python, Go and PHP put it in a string.
std::vector<std::string> spellingsOf(std::string_view text)
{
    const std::string quoted = JsonWriter().value(text).take();
    const std::string escaped = quoted.substr(1, quoted.size() - 2);
    const std::string ascii = unicodeEscaped(escaped, true, u"");
    const std::array written{std::string(text), escaped, ascii,
                             unicodeEscaped(escaped, false, u"<>&"),
                             QString::fromStdString(ascii).replace("/", "\\/").toStdString()};
    std::vector<std::string> spellings;
    for (const std::string &spelling : written) {
        std::string lowered;
        lowerInto(lowered, spelling);
        if (std::ranges::find(spellings, lowered) == spellings.end())
            spellings.push_back(lowered);
    }
    return spellings;
}

bool documentHolds(std::string_view json, std::string_view path, std::string_view wanted);

/// What follows `name` in a dotted path that begins with it.
std::optional<std::string_view> pathAfter(std::string_view path, std::string_view name)
{
    if (path == name)
        return "";
    if (path.starts_with(name) && path[name.size()] == '.')
        return path.substr(name.size() + 1);
    return std::nullopt;
}

bool valueHolds(JsonValue value, std::string_view path, std::string_view wanted)
{
    if (path.empty()
        && (wanted.empty() || value.raw() == wanted
            || (value.isString() && value.text() == wanted)))
        return true;
    int index = 0;
    for (const JsonValue child : value) {
        if (value.isArray()) {
            const std::optional<std::string_view> rest = pathAfter(path, std::to_string(index++));
            if (valueHolds(child, rest.value_or(path), wanted))
                return true;
        } else if (const std::optional<std::string_view> rest = pathAfter(path, child.name())) {
            const std::string_view name = child.name();
            const bool isIndexed = name != "payload" && name != "data" && name != "value";
            if (isIndexed ? valueHolds(child, *rest, wanted)
                          : documentHolds(child.raw(), *rest, wanted))
                return true;
        }
    }
    return false;
}

bool documentHolds(std::string_view json, std::string_view path, std::string_view wanted)
{
    const Result<JsonDocument> document = JsonDocument::parse(json);
    return document && valueHolds(document->root(), path, wanted);
}

} // namespace

ContentFilter::ContentFilter(std::string_view text, std::string_view field, std::string_view value)
    : m_field(field.starts_with("$.") ? field.substr(2) : field), m_value(value)
{
    if (!text.empty())
        m_spellings = spellingsOf(text);
}

bool ContentFilter::matches(const Message &message)
{
    const std::array<std::pair<std::string_view, std::string_view>, 3> labels{
        {{"transactionId", message.transactionId},
         {"traceId", message.traceId},
         {"producerSub", message.producerSub}}};
    const auto labelHoldsText = [this](const auto &label) { return holdsText(label.second); };
    const auto labelIsField = [this](const auto &label) {
        return label.first == m_field && !label.second.empty()
               && (m_value.empty() || label.second == m_value);
    };
    return (m_spellings.empty() || holdsText(message.payload) || holdsText(message.envelope)
            || std::ranges::any_of(labels, labelHoldsText))
           && (m_field.empty() || holdsField(message.payload) || holdsField(message.envelope)
               || std::ranges::any_of(labels, labelIsField));
}

bool ContentFilter::holdsText(std::string_view content)
{
    if (content.empty())
        return false;
    lowerInto(m_lowered, content);
    return std::ranges::any_of(m_spellings, [this](const std::string &spelling) {
        return m_lowered.find(spelling) != std::string::npos;
    });
}

bool ContentFilter::holdsField(std::string_view json) const
{
    // Without an escape the value stands in the text as it is, which spares most a parse.
    const bool mayHold =
        json.find(m_value) != std::string_view::npos || json.find('\\') != std::string_view::npos;
    return !json.empty() && mayHold && documentHolds(json, m_field, m_value);
}

} // namespace laneway
