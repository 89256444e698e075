#pragma once

#include <QString>

#include <memory>

class QQmlApplicationEngine;
class QQuickWindow;

namespace laneway {

class Cells;
class LocalBroker;
class Navigator;
class Preferences;
class Session;

/// The console's window and the QML engine behind it. It needs a QApplication.
///
/// The QML is built in. LANEWAY_QML_DIR names a folder to load it from instead.
class Console
{
public:
    Console();
    ~Console();

    /// Opens the window at `place`, or else where it last was. False if the QML does not load.
    bool show(const QString &place = {});

    [[nodiscard]] QQmlApplicationEngine &engine() const { return *m_engine; }
    /// Null until it is shown.
    [[nodiscard]] QQuickWindow *window() const;
    [[nodiscard]] Session &session() const;
    [[nodiscard]] Cells &cells() const;
    [[nodiscard]] LocalBroker &localBroker() const;
    [[nodiscard]] Navigator &navigator() const;
    [[nodiscard]] Preferences &preferences() const;

private:
    std::unique_ptr<QQmlApplicationEngine> m_engine;
};

} // namespace laneway
