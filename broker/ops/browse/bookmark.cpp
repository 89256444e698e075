#include "ops/browse/bookmark.h"

#include "model/text.h"

#include <QByteArray>

namespace laneway {

Error Bookmark::refusal()
{
    return {Error::Kind::Invalid, "after must be the `next` of an earlier reply",
            R"({"field":"after"})"};
}

Result<Bookmark> Bookmark::read(std::string_view text, std::size_t count)
{
    Bookmark bookmark;
    std::string_view rest = text;
    while (bookmark.numbers.size() < count) {
        const std::size_t dot = rest.find('.');
        const std::int64_t number = parseInteger(rest.substr(0, dot)).value_or(-1);
        if (dot == std::string_view::npos || number < 0 || number > highest)
            return refusal();
        bookmark.numbers.push_back(number);
        rest.remove_prefix(dot + 1);
    }
    bookmark.name = QByteArray::fromHex(QByteArrayView(rest).toByteArray()).toStdString();
    if (!isUtf8(bookmark.name) || hasControlCharacter(bookmark.name) || bookmark.text() != text)
        return refusal();
    return bookmark;
}

std::string Bookmark::text() const
{
    std::string text;
    for (const std::int64_t number : numbers)
        text.append(std::to_string(number)).append(".");
    return text + QByteArray::fromStdString(name).toHex().toStdString();
}

} // namespace laneway
