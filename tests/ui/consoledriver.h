#pragma once

#include "desktop/console.h"

#include <QPointF>
#include <QVariant>

#include <chrono>
#include <functional>
#include <source_location>

class QCoreApplication;
class QQuickItem;

namespace laneway::test {

/// A QApplication that draws off screen unless QT_QPA_PLATFORM says otherwise, and keeps its
/// settings in a temporary folder.
std::unique_ptr<QCoreApplication> makeConsoleApplication(int &argc, char **argv);

/// Works a console's window with the mouse and keyboard, as a user would.
///
/// A target is a visible item's object name, accessible name or whole text; "~text" matches any
/// text that contains it, and "a > b" looks for b inside a. Each call waits for its target, and
/// scrolls to it. One that gives up reports what the window showed, and returns false.
class ConsoleDriver
{
public:
    using Caller = std::source_location;
    using Reporter = std::function<void(const QString &problem, Caller caller)>;

    /// `report` also gets every warning that is logged while the driver lives.
    explicit ConsoleDriver(Reporter report);
    ~ConsoleDriver();

    Console &console() { return *m_console; }
    /// Shows the window. Connect the console's session before or after.
    bool show(const QString &place = {}, Caller caller = Caller::current());
    /// Connects and shows.
    bool open(const QString &url, const QString &place = {}, Caller caller = Caller::current());
    void go(const QString &place);
    [[nodiscard]] QString place() const;
    void resize(int width, int height);

    /// Also waits for the target to be enabled.
    bool click(const QString &target, Caller caller = Caller::current());
    bool hover(const QString &target, Caller caller = Caller::current());
    /// Drags the target's middle to a point of another, given as fractions of its size.
    bool drag(const QString &target, const QString &onto, QPointF fraction,
              Caller caller = Caller::current());
    /// Negative notches scroll down.
    bool wheel(const QString &target, int notches, Caller caller = Caller::current());
    /// Clicks a field and replaces its text.
    bool fill(const QString &target, const QString &text, Caller caller = Caller::current());
    void type(const QString &text);
    /// Such as "Return", "Ctrl+K" or "Alt+Left".
    void press(const QString &keys);

    bool sees(const QString &target, Caller caller = Caller::current());
    /// Waits for the target to go.
    bool loses(const QString &target, Caller caller = Caller::current());
    /// Keeps the window running until `condition` holds.
    bool until(const std::function<bool()> &condition, Caller caller = Caller::current());
    /// Waits until nothing in the window is loading.
    bool settle(Caller caller = Caller::current());
    /// Null if it is not there now.
    [[nodiscard]] QQuickItem *find(const QString &target) const;
    /// A property of the target.
    QVariant read(const QString &target, const char *property, Caller caller = Caller::current());
    /// All visible text, joined by " | ".
    [[nodiscard]] QString texts() const;
    [[nodiscard]] QString clipboard() const;
    bool screenshot(const QString &file);

    std::chrono::milliseconds patience{20'000};
    /// How many clicks it has made.
    int clicks = 0;

private:
    bool await(const QString &what, const std::function<bool()> &condition, Caller caller);
    /// The middle of the target, once it is in view and at rest. Null if it gave up.
    QPoint reach(const QString &target, bool mustBeEnabled, Caller caller);

    Reporter m_report;
    std::unique_ptr<Console> m_console;
    QtMessageHandler m_previousHandler;
};

} // namespace laneway::test
