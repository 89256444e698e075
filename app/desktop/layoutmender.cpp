#include "desktop/layoutmender.h"

#include <QQuickItem>
#include <QQuickWindow>

namespace laneway {
namespace {

constexpr const char *mendedSize = "lanewayMendedSize";
/// Bounds how often the items are searched while the window animates.
constexpr std::chrono::milliseconds pause{25};

} // namespace

LayoutMender::LayoutMender(QQuickWindow &window) : QObject(&window)
{
    m_timer.setSingleShot(true);
    m_timer.callOnTimeout(this, [&window] { mend(*window.contentItem()); });
    connect(&window, &QQuickWindow::afterAnimating, this, [this] {
        if (!m_timer.isActive())
            m_timer.start(pause);
    });
}

void LayoutMender::mend(QQuickItem &item)
{
    const QList<QQuickItem *> children = item.childItems();
    if (children.isEmpty() || !item.isVisible())
        return;
    if (item.inherits("QQuickLayout") && item.property(mendedSize) != item.size()) {
        item.setProperty(mendedSize, item.size());
        item.polish();
    }
    for (QQuickItem *child : children)
        mend(*child);
}

} // namespace laneway
