#pragma once

#include <QTimer>

class QQuickItem;
class QQuickWindow;

namespace laneway {

/// Works around a fault of Qt 6.4's layouts. One that changes while its parent is still being made
/// stays marked as changed without the parent knowing, and so ignores every later change: its items
/// pile up in a corner. Polishing each layout once, after it is first shown, clears the mark.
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
