#pragma once

#include <QTimer>

class QQuickItem;
class QQuickWindow;

namespace laneway {

/// Works around two faults of Qt 6.4's nested layouts. One that changes while its parent is still
/// being made ignores every later change, so that its items pile up in a corner. One that is
/// resized between a change and the next frame keeps its old arrangement. Polishing a layout
/// whenever it is seen at a new size mends both.
class LayoutMender : public QObject
{
public:
    /// It lives as long as the window.
    explicit LayoutMender(QQuickWindow &window);

private:
    static void mend(QQuickItem &item);

    QTimer m_timer;
};

} // namespace laneway
