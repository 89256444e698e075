#include "cli/terminal.h"

#include "cli/command.h"
#include "cli/table.h"
#include "model/text.h"

#include <QString>

#include <termios.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <iostream>

namespace laneway::cli {
namespace {

constexpr const char *wipeLine = "\r\033[K";

bool isActedOn(char16_t unit)
{
    return unit < 0x20 || (unit >= 0x7F && unit <= 0x9F) || (unit >= 0x2028 && unit <= 0x202E)
           || (unit >= 0x2066 && unit <= 0x2069);
}

} // namespace

bool isTerminal(Stream stream)
{
    return isatty(int(stream)) != 0;
}

std::string harmless(std::string_view text, Layout layout)
{
    QString decoded = QString::fromUtf8(text.data(), qsizetype(text.size()));
    if (layout == Layout::Lines)
        decoded.replace("\r\n", "\n");
    QString shown;
    for (const QChar unit : std::as_const(decoded)) {
        const bool isLayout = layout == Layout::Lines && (unit == u'\n' || unit == u'\t');
        if (isActedOn(unit.unicode()) && !isLayout)
            shown += QString::asprintf("\\u%04x", unsigned(unit.unicode()));
        else
            shown += unit;
    }
    return shown.toStdString();
}

void print(std::string_view text)
{
    if (std::cout.write(text.data(), std::streamsize(text.size())).flush())
        return;
    // A reader such as `head` leaves when it has enough.
    throw Stop{ExitCode::Failure, errno == EPIPE ? std::string()
                                                 : std::string("cannot write to standard output: ")
                                                       + std::strerror(errno)};
}

void printData(std::string_view bytes)
{
    if (isTerminal(Stream::Output))
        print(harmless(bytes, Layout::Lines));
    else
        print(bytes);
}

std::string ask(std::string_view question, bool isSecret)
{
    termios usual{};
    const bool hides = isSecret && tcgetattr(STDIN_FILENO, &usual) == 0;
    if (hides) {
        termios hidden = usual;
        hidden.c_lflag = (hidden.c_lflag & ~tcflag_t(ECHO)) | ECHONL;
        tcsetattr(STDIN_FILENO, TCSANOW, &hidden);
    }
    std::cerr << harmless(question) << ' ';
    std::string answer;
    std::getline(std::cin, answer);
    if (hides)
        tcsetattr(STDIN_FILENO, TCSANOW, &usual);
    return std::string(trimmed(answer));
}

Progress::Progress(std::string unit, bool isWanted)
    : m_unit(std::move(unit)), m_isShown(isWanted && isTerminal(Stream::Errors))
{
}

Progress::~Progress()
{
    if (m_isShown)
        std::cerr << wipeLine;
}

void Progress::show(std::int64_t done, std::int64_t total)
{
    constexpr std::int64_t width = 30;
    const auto now = std::chrono::steady_clock::now();
    if (!m_isShown || now < m_nextDraw)
        return;
    m_nextDraw = now + std::chrono::milliseconds(100);

    std::string line = formatNumber(double(done));
    if (total > 0) {
        const std::int64_t filled = std::clamp<std::int64_t>(done * width / total, 0, width);
        line = '[' + std::string(filled, '#') + std::string(width - filled, '.') + "] " + line
               + " of " + formatNumber(double(total));
    }
    std::cerr << wipeLine + line + ' ' + m_unit;
}

} // namespace laneway::cli
