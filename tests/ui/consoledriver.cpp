#include "ui/consoledriver.h"

#include "desktop/feed.h"
#include "desktop/navigator.h"

#include <QAccessible>
#include <QApplication>
#include <QClipboard>
#include <QElapsedTimer>
#include <QQuickItem>
#include <QQuickWindow>
#include <QSettings>
#include <QTemporaryDir>
#include <QTest>

namespace laneway::test {
namespace {

const ConsoleDriver::Reporter *warningReporter = nullptr;
QtMessageHandler otherMessages = nullptr;

void handleMessage(QtMsgType type, const QMessageLogContext &context, const QString &text)
{
    // The off-screen platform says so of every window feature that it lacks.
    if (text.startsWith("This plugin does not support"))
        return;
    if (warningReporter && (type == QtWarningMsg || type == QtCriticalMsg))
        (*warningReporter)("Warning: " + text, ConsoleDriver::Caller::current());
    else if (otherMessages)
        otherMessages(type, context, text);
}

/// Visits the visible items, topmost first, until `visit` returns true.
QQuickItem *search(QQuickItem *item, const std::function<bool(QQuickItem *)> &visit)
{
    // A list keeps spare rows, which it hides without making them invisible.
    if (!item->isVisible() || item->property("pooled").toBool())
        return nullptr;
    if (visit(item))
        return item;
    QList<QQuickItem *> children = item->childItems();
    std::ranges::stable_sort(children, std::greater{}, &QQuickItem::z);
    for (QQuickItem *child : children) {
        if (QQuickItem *found = search(child, visit))
            return found;
    }
    return nullptr;
}

QString shownText(const QQuickItem *item)
{
    const bool showsText = item->inherits("QQuickText") || item->inherits("QQuickTextInput")
                           || item->inherits("QQuickTextEdit");
    return showsText ? item->property("text").toString() : QString();
}

QString accessibleName(const QQuickItem *item)
{
    for (const QObject *child : item->children()) {
        if (child->inherits("QQuickAccessibleAttached"))
            return child->property("name").toString();
    }
    return {};
}

QQuickItem *findIn(QQuickItem *scope, const QString &target)
{
    if (target.startsWith('~'))
        return search(scope,
                      [&](QQuickItem *item) { return shownText(item).contains(target.mid(1)); });
    if (QQuickItem *named =
            search(scope, [&](QQuickItem *item) { return item->objectName() == target; }))
        return named;
    if (QQuickItem *control =
            search(scope, [&](QQuickItem *item) { return accessibleName(item) == target; }))
        return control;
    return search(scope, [&](QQuickItem *item) { return shownText(item) == target; });
}

QPointF pointIn(const QQuickItem *item, QPointF fraction = {0.5, 0.5})
{
    return item->mapToScene({item->width() * fraction.x(), item->height() * fraction.y()});
}

void scrollTo(const QQuickItem *item)
{
    for (QQuickItem *view = item->parentItem(); view; view = view->parentItem()) {
        if (!view->inherits("QQuickFlickable"))
            continue;
        const qreal y = view->mapFromScene(pointIn(item)).y();
        const qreal inView = std::clamp(y, 8.0, std::max(8.0, view->height() - 8));
        if (y < 0 || y > view->height() - 2)
            view->setProperty("contentY", view->property("contentY").toReal() + y - inView);
    }
}

} // namespace

std::unique_ptr<QCoreApplication> makeConsoleApplication(int &argc, char **argv)
{
    static const QTemporaryDir home;
    if (!qEnvironmentVariableIsSet("QT_QPA_PLATFORM")) {
        qputenv("QT_QPA_PLATFORM", "offscreen");
        qputenv("QT_QUICK_BACKEND", "software");
    }
    for (const char *name :
         {"XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR"})
        qputenv(name, home.path().toUtf8());
    // Tests must not reach the user's keychain or notifications. One may bring a bus of its own.
    qputenv(
        "DBUS_SESSION_BUS_ADDRESS",
        qEnvironmentVariable("TEST_SESSION_BUS", "unix:path=" + home.filePath("no-bus")).toUtf8());
    // A local broker sets this, and the keychain needs the event loop that it turns off.
    qunsetenv("QT_NO_GLIB");
    auto application = std::make_unique<QApplication>(argc, argv);
    QApplication::setOrganizationName("laneway");
    QApplication::setApplicationName("laneway");
    return application;
}

ConsoleDriver::ConsoleDriver(Reporter report)
    : m_report(std::move(report)), m_previousHandler(qInstallMessageHandler(handleMessage))
{
    warningReporter = &m_report;
    if (m_previousHandler != handleMessage)
        otherMessages = m_previousHandler;
    m_console = std::make_unique<Console>();
}

ConsoleDriver::~ConsoleDriver()
{
    m_console.reset();
    warningReporter = nullptr;
    qInstallMessageHandler(m_previousHandler);
}

bool ConsoleDriver::show(const QString &place, Caller caller)
{
    if (!m_console->show(place)) {
        m_report("The QML did not load", caller);
        return false;
    }
    m_console->window()->requestActivate();
    return await(
        "the window", [this] { return m_console->window()->isActive(); }, caller);
}

bool ConsoleDriver::open(const QString &url, const QString &place, Caller caller)
{
    m_console->session().connectTo({.urls = {url}});
    return show(place, caller);
}

void ConsoleDriver::go(const QString &place)
{
    m_console->navigator().go(place);
}

QString ConsoleDriver::place() const
{
    return m_console->navigator().place();
}

void ConsoleDriver::resize(int width, int height)
{
    m_console->window()->resize(width, height);
    QCoreApplication::processEvents();
}

bool ConsoleDriver::await(const QString &what, const std::function<bool()> &condition,
                          Caller caller)
{
    if (QTest::qWaitFor(condition, int(patience.count())))
        return true;
    m_report("Gave up waiting for " + what + " at " + place() + ": " + texts(), caller);
    return false;
}

QQuickItem *ConsoleDriver::find(const QString &target) const
{
    QQuickItem *item = m_console->window() ? m_console->window()->contentItem() : nullptr;
    for (const QString &step : target.split(" > "))
        item = item ? findIn(item, step) : nullptr;
    return item;
}

QPoint ConsoleDriver::reach(const QString &target, bool mustBeEnabled, Caller caller)
{
    // Long enough for LayoutMender to have had its turn.
    constexpr int restMs = 60;
    constexpr int restRounds = 2;
    QPoint middle;
    QElapsedTimer resting;
    int rounds = 0;
    const auto isAtRest = [&] {
        const QQuickItem *item = find(target);
        if (!item || (mustBeEnabled && !item->isEnabled()))
            return false;
        for (const QQuickItem *part = item; mustBeEnabled && part; part = part->parentItem()) {
            if (!part->property("whyNot").toString().isEmpty())
                return false;
        }
        // Drawing a frame finishes any layout that is due.
        m_console->window()->grabWindow();
        item = find(target);
        if (!item)
            return false;
        scrollTo(item);
        const QPoint now = pointIn(item).toPoint();
        if (std::exchange(middle, now) != now || !resting.isValid()) {
            resting.start();
            rounds = 0;
            return false;
        }
        return ++rounds >= restRounds && resting.hasExpired(restMs);
    };
    return await('"' + target + '"', isAtRest, caller) ? middle : QPoint();
}

bool ConsoleDriver::click(const QString &target, Caller caller)
{
    const QPoint point = reach(target, true, caller);
    if (point.isNull())
        return false;
    QTest::mouseMove(m_console->window(), point);
    QTest::mouseClick(m_console->window(), Qt::LeftButton, {}, point);
    ++clicks;
    return true;
}

bool ConsoleDriver::hover(const QString &target, Caller caller)
{
    const QPoint point = reach(target, false, caller);
    if (!point.isNull())
        QTest::mouseMove(m_console->window(), point);
    return !point.isNull();
}

bool ConsoleDriver::drag(const QString &target, const QString &onto, QPointF fraction,
                         Caller caller)
{
    if (!sees(onto, caller))
        return false;
    const QPoint from = reach(target, true, caller);
    if (from.isNull())
        return false;
    const QPoint to = pointIn(find(onto), fraction).toPoint();
    QQuickWindow *window = m_console->window();
    QTest::mousePress(window, Qt::LeftButton, {}, from);
    constexpr int steps = 8;
    for (int step = 1; step <= steps; ++step)
        QTest::mouseMove(window, from + (to - from) * step / steps, 10);
    QTest::mouseRelease(window, Qt::LeftButton, {}, to);
    return true;
}

bool ConsoleDriver::wheel(const QString &target, int notches, Caller caller)
{
    const QPoint point = reach(target, false, caller);
    if (point.isNull())
        return false;
    QWheelEvent event(point, m_console->window()->mapToGlobal(point), {}, {0, notches * 120}, {},
                      {}, Qt::NoScrollPhase, false);
    QCoreApplication::sendEvent(m_console->window(), &event);
    return true;
}

bool ConsoleDriver::fill(const QString &target, const QString &text, Caller caller)
{
    if (!click(target, caller))
        return false;
    press("Ctrl+A");
    press("Backspace");
    type(text);
    return true;
}

void ConsoleDriver::type(const QString &text)
{
    for (const char32_t point : text.toStdU32String()) {
        const QString character = QString::fromUcs4(&point, 1);
        const Qt::Key key = point < 128 ? QTest::asciiToKey(char(point)) : Qt::Key_unknown;
        QTest::sendKeyEvent(QTest::Click, m_console->window(), key, character, {});
    }
}

void ConsoleDriver::press(const QString &keys)
{
    QTest::keySequence(m_console->window(), QKeySequence(keys));
}

bool ConsoleDriver::sees(const QString &target, Caller caller)
{
    return await(
        '"' + target + '"', [&] { return find(target) != nullptr; }, caller);
}

bool ConsoleDriver::loses(const QString &target, Caller caller)
{
    return await(
        '"' + target + "\" to go", [&] { return find(target) == nullptr; }, caller);
}

bool ConsoleDriver::until(const std::function<bool()> &condition, Caller caller)
{
    return await("a condition", condition, caller);
}

bool ConsoleDriver::settle(Caller caller)
{
    const auto isBusy = [](QQuickItem *item) {
        return item->property("busy").toBool()
               || std::ranges::any_of(item->findChildren<Feed *>(Qt::FindDirectChildrenOnly),
                                      &Feed::isLoading);
    };
    // One reply often leads to the next request.
    int calmRounds = 0;
    const auto isCalm = [&] {
        const bool isCalmNow = m_console->session().state() != Session::State::Connecting
                               && !search(m_console->window()->contentItem(), isBusy);
        calmRounds = isCalmNow ? calmRounds + 1 : 0;
        return calmRounds > 10;
    };
    return await("loading to end", isCalm, caller);
}

QVariant ConsoleDriver::read(const QString &target, const char *property, Caller caller)
{
    return sees(target, caller) ? find(target)->property(property) : QVariant();
}

QString ConsoleDriver::texts() const
{
    QStringList all;
    if (m_console->window()) {
        search(m_console->window()->contentItem(), [&](QQuickItem *item) {
            if (const QString text = shownText(item); !text.isEmpty())
                all.append(text.left(200));
            return false;
        });
    }
    return all.join(" | ");
}

QString ConsoleDriver::clipboard() const
{
    return QGuiApplication::clipboard()->text();
}

bool ConsoleDriver::screenshot(const QString &file)
{
    // A chart paints itself in the event after the frame that changed it.
    m_console->window()->grabWindow();
    QTest::qWait(150);
    return m_console->window()->grabWindow().save(file);
}

} // namespace laneway::test
