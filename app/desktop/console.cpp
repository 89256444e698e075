#include "desktop/console.h"

#include "desktop/cells/cells.h"
#include "desktop/cells/localbroker.h"
#include "desktop/layoutmender.h"
#include "desktop/navigator.h"
#include "desktop/preferences.h"
#include "desktop/session.h"
#include "desktop/singleton.h"

#include <QBuffer>
#include <QDir>
#include <QFile>
#include <QFont>
#include <QGuiApplication>
#include <QIcon>
#include <QImageReader>
#include <QQmlApplicationEngine>
#include <QQuickImageProvider>
#include <QQuickWindow>

// Generated from the QML_ELEMENT classes. Naming it keeps it from being left out of the link.
void qml_register_types_Laneway();

namespace laneway {
namespace {

/// Serves image://icon/<name>/<rrggbb>: one of resources/icons, in that colour.
class IconProvider : public QQuickImageProvider
{
public:
    IconProvider() : QQuickImageProvider(Image) {}

    QImage requestImage(const QString &id, QSize *size, const QSize &requestedSize) override
    {
        QFile file(":/resources/icons/" + id.section('/', 0, 0) + ".svg");
        if (!file.open(QIODevice::ReadOnly))
            return {};
        QByteArray svg = file.readAll().replace("currentColor", '#' + id.section('/', 1).toUtf8());
        QBuffer buffer(&svg);
        QImageReader reader(&buffer, "svg");
        if (!requestedSize.isEmpty())
            reader.setScaledSize(requestedSize);
        QImage image = reader.read();
        *size = image.size();
        return image;
    }
};

} // namespace

Console::Console() : m_engine(std::make_unique<QQmlApplicationEngine>())
{
    [[maybe_unused]] static const bool registered = (qml_register_types_Laneway(), true);
    m_engine->addImageProvider("icon", new IconProvider);
    QFont font(preferences().fontFamily("sans"));
    font.setPixelSize(preferences().sizes().value("text").toInt());
    QGuiApplication::setFont(font);
    QGuiApplication::setWindowIcon(QIcon(":/resources/icons/logo.svg"));
    QQuickWindow::setTextRenderType(QQuickWindow::NativeTextRendering);
}

Console::~Console() = default;

bool Console::show(const QString &place)
{
    const QString folder = qEnvironmentVariable("LANEWAY_QML_DIR");
    const QUrl root = folder.isEmpty() ? QUrl("qrc:/qml/")
                                       : QUrl::fromLocalFile(QDir(folder).absolutePath() + '/');
    navigator().begin(root.resolved(QUrl("pages/")),
                      place.isEmpty() ? preferences().recall("place", "").toString() : place);
    m_engine->load(root.resolved(QUrl("Main.qml")));
    if (!window())
        return false;
    new LayoutMender(*window());
    QObject::connect(&navigator(), &Navigator::placeChanged, window(),
                     [this] { preferences().remember("place", navigator().place()); });
    return true;
}

QQuickWindow *Console::window() const
{
    return qobject_cast<QQuickWindow *>(m_engine->rootObjects().value(0));
}

Session &Console::session() const
{
    return singleton<Session>(*m_engine, "Session");
}

Cells &Console::cells() const
{
    return singleton<Cells>(*m_engine, "Cells");
}

LocalBroker &Console::localBroker() const
{
    return singleton<LocalBroker>(*m_engine, "LocalBroker");
}

Navigator &Console::navigator() const
{
    return singleton<Navigator>(*m_engine, "Navigator");
}

Preferences &Console::preferences() const
{
    return singleton<Preferences>(*m_engine, "Preferences");
}

} // namespace laneway
