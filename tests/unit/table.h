#pragma once

#include <QTest>

#include <initializer_list>
#include <random>
#include <string>
#include <string_view>

namespace laneway::test {

/// A copy that Qt Test can compare and print.
inline QByteArray bytes(std::string_view text)
{
    return QByteArray::fromStdString(std::string(text));
}

struct Row {
    const char *behaviour;
    std::string input;
    std::string expected;
};

/// Fills a _data() function. The test reads rowInput() and checks with QTEST(..., "expected").
inline void table(std::initializer_list<Row> rows)
{
    QTest::addColumn<QByteArray>("input");
    QTest::addColumn<QByteArray>("expected");
    for (const Row &row : rows)
        QTest::newRow(row.behaviour) << bytes(row.input) << bytes(row.expected);
}

inline std::string rowInput()
{
    QFETCH(QByteArray, input);
    return input.toStdString();
}

/// Seeded choices that are the same with every standard library.
class Dice
{
public:
    explicit Dice(unsigned seed) : m_random(seed), m_label("seed " + std::to_string(seed)) {}

    /// For a failure's message.
    [[nodiscard]] const char *label() const { return m_label.c_str(); }

    std::uint64_t bits() { return m_random(); }
    std::size_t below(std::size_t end) { return bits() % end; }
    bool oneIn(std::size_t odds) { return below(odds) == 0; }

    template <typename Range>
    auto pick(const Range &choices)
    {
        return choices[below(std::size(choices))];
    }

    std::string noise(std::size_t length)
    {
        std::string text(length, '\0');
        for (char &byte : text)
            byte = char(bits());
        return text;
    }

private:
    std::mt19937_64 m_random;
    std::string m_label;
};

} // namespace laneway::test
