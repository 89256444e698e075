#include "chart.h"

#include "cli/bench/report.h"

#include <QString>

#include <algorithm>

namespace laneway::bench {
namespace {

constexpr int width = 640;
constexpr int margin = 16;
constexpr int barsLeft = 110;
constexpr int longestBar = 440;
constexpr int rowHeight = 24;

QString text(int x, int y, const std::string &words, const char *attributes = "")
{
    return QString("<text x='%1' y='%2'%3>%4</text>\n")
        .arg(x)
        .arg(y)
        .arg(attributes, QString::fromStdString(words).toHtmlEscaped());
}

} // namespace

std::string drawChart(const std::vector<ChartPanel> &panels)
{
    QString shapes;
    int y = 0;
    for (const ChartPanel &panel : panels) {
        y += rowHeight + margin / 2;
        shapes += text(margin, y, panel.title, " font-weight='bold'");
        double largest = 0;
        for (const ChartPanel::Bar &bar : panel.bars)
            largest = std::max(largest, bar.value);
        for (const ChartPanel::Bar &bar : panel.bars) {
            y += rowHeight;
            const int length = largest > 0 ? qRound(longestBar * bar.value / largest) : 0;
            shapes += text(barsLeft - 8, y, bar.label, " text-anchor='end'");
            shapes += QString("<rect x='%1' y='%2' width='%3' height='16' fill='%4'/>\n")
                          .arg(barsLeft)
                          .arg(y - 13)
                          .arg(length)
                          .arg(bar.isHighlighted ? "#2563eb" : "#9ca3af");
            shapes += text(barsLeft + length + 6, y, formatFigure(bar.value));
        }
        y += margin / 2;
    }
    return QString("<svg xmlns='http://www.w3.org/2000/svg' width='%1' height='%2' "
                   "font-family='sans-serif' font-size='13' fill='#111827'>\n"
                   "<rect width='%1' height='%2' fill='white'/>\n%3</svg>\n")
        .arg(width)
        .arg(y + margin)
        .arg(shapes)
        .toStdString();
}

} // namespace laneway::bench
