#include "desktop/actionflow.h"

#include "desktop/preferences.h"

#include <QJsonDocument>
#include <QQmlEngine>

namespace laneway {
namespace {

using namespace std::chrono_literals;

constexpr auto typingPause = 300ms;
constexpr auto progressInterval = 500ms;
constexpr auto patience = 60s;

QByteArray compact(const QJsonObject &object)
{
    return QJsonDocument(object).toJson(QJsonDocument::Compact);
}

Preferences &preferencesOf(const QObject *object)
{
    static const int type = qmlTypeId("Laneway", 1, 0, "Preferences");
    return *qmlEngine(object)->singletonInstance<Preferences *>(type);
}

QJsonObject refusalOf(const CellReply &reply)
{
    QJsonObject refusal = reply.json;
    refusal.insert("error", reply.error);
    return refusal;
}

} // namespace

ActionFlow::ActionFlow(QObject *parent) : QObject(parent)
{
    m_timer.setSingleShot(true);
    connect(&m_timer, &QTimer::timeout, this, &ActionFlow::advance);
}

void ActionFlow::open(const QJsonObject &request)
{
    connect(&session(), &Session::epochChanged, this, &ActionFlow::close, Qt::UniqueConnection);
    // A typed time then means another moment.
    connect(&preferencesOf(this), &Preferences::utcChanged, this, &ActionFlow::reconsider,
            Qt::UniqueConnection);
    // Closing first gives every form a fresh panel.
    close();
    m_form = ActionForm(request);
    if (!isActive()) {
        emit opened();
        qWarning() << "No action is named" << request["action"].toString();
        return;
    }
    emit entered();
    emit opened();
    requestPreview();
}

void ActionFlow::close()
{
    if (!isActive())
        return;
    ++m_generation;
    m_timer.stop();
    m_form = {};
    m_step = Step::Incomplete;
    m_previewed = m_preview = m_refusal = m_operation = {};
    emit opened();
    emit entered();
    emit changed();
}

void ActionFlow::enter(const QString &name, const QJsonValue &value)
{
    if (!isActive() || m_step >= Step::Applying || m_form.entries()[name] == value)
        return;
    m_form.enter(name, value);
    reconsider();
    emit entered();
}

void ActionFlow::reconsider()
{
    if (!isActive() || m_step >= Step::Applying)
        return;
    ++m_generation;
    m_step = Step::Previewing;
    m_refusal = {};
    m_timer.start(typingPause);
    emit changed();
}

QJSValue ActionFlow::request() const
{
    return qjsEngine(this)->toScriptValue(m_form.opening());
}

QJSValue ActionFlow::fields() const
{
    return qjsEngine(this)->toScriptValue(m_form.fields());
}

QJSValue ActionFlow::entries() const
{
    return qjsEngine(this)->toScriptValue(m_form.entries());
}

QStringList ActionFlow::shownFields() const
{
    QStringList names;
    for (const auto &item : m_form.fields()) {
        const QJsonObject field = item.toObject();
        if (m_form.applies(field))
            names.append(field["name"].toString());
    }
    return names;
}

bool ActionFlow::isBusy() const
{
    return m_step == Step::Previewing || m_step == Step::Applying;
}

void ActionFlow::advance()
{
    if (m_step != Step::Applied) {
        requestPreview();
        return;
    }
    send("operations/" + m_operation.value("id").toString(), {},
         [this](const CellReply &reply) { follow(reply ? reply.json : m_operation); });
}

void ActionFlow::requestPreview()
{
    const ActionForm::Reading reading = m_form.read();
    if (!reading.field.isEmpty()) {
        m_step = Step::Incomplete;
        m_preview = {};
        if (!reading.error.isEmpty())
            m_refusal = {{"field", reading.field}, {"error", reading.error}};
        emit changed();
        return;
    }

    m_previewed = reading.request;
    m_previewed.insert("zone", preferencesOf(this).zone());
    m_step = Step::Previewing;
    emit changed();
    send("previews", m_previewed, [this](const CellReply &reply) {
        m_step = reply ? Step::Ready : Step::Incomplete;
        m_preview = reply ? reply.json : QJsonObject();
        if (!reply)
            m_refusal = refusalOf(reply);
        // A notice that the last preview no longer held stays beside the new one.
        else if (!m_refusal.value("code").toString().startsWith("preview_"))
            m_refusal = {};
        if (reply.failure == Failure::Unreachable || reply.failure == Failure::Unavailable)
            m_timer.start(2s);
        emit changed();
    });
}

QJsonObject ActionFlow::confirmation(const QString &confirm, const QString &reason) const
{
    QJsonObject body{{"previewId", m_preview["id"]}};
    if (!confirm.isEmpty())
        body.insert("confirm", confirm);
    if (!reason.isEmpty())
        body.insert("reason", reason);
    return body;
}

void ActionFlow::apply(const QString &confirm, const QString &reason)
{
    if (!isReady() || !session().canWrite())
        return;
    m_step = Step::Applying;
    m_refusal = {};
    emit changed();
    send("operations", confirmation(confirm, reason), [this](const CellReply &reply) {
        if (reply) {
            m_step = Step::Applied;
            follow(reply.json);
            emit applied(operation());
            return;
        }
        // The same preview may be applied again: the broker acts on it once.
        m_step = Step::Ready;
        m_refusal = refusalOf(reply);
        if (reply.json["code"].toString().startsWith("preview_"))
            requestPreview();
        emit changed();
    });
}

void ActionFlow::follow(const QJsonObject &operation)
{
    const bool hasMoved = m_operation.value("state") != operation["state"];
    m_operation = operation;
    if (m_operation.value("state") == "running")
        m_timer.start(session().paced(progressInterval));
    emit changed();
    if (hasMoved)
        emit session().outdated();
}

void ActionFlow::send(const QString &path, const QJsonObject &body, CellClient::Handler handler)
{
    session().send(
        {.method = body.isEmpty() ? "GET" : "POST",
         .target = Session::target(path),
         .body = compact(body),
         .isRepeatable = true,
         .patience = patience},
        this,
        [this, generation = m_generation, handler = std::move(handler)](const CellReply &reply) {
            if (generation == m_generation)
                handler(reply);
        });
}

QString ActionFlow::curl(const QString &reason) const
{
    QJsonObject body = confirmation(m_preview["confirm"].toString(), reason);
    body.remove("previewId");
    const QString members = QString::fromUtf8(compact(body)).mid(1);
    // The shell puts the id between two quoted halves of the body.
    QString second = session().curl(
        "operations", R"({"previewId":"@ID@")" + QString(body.isEmpty() ? "" : ",") + members);
    second.replace(second.indexOf(R"({"previewId":"@ID@)") + 14, 4, R"('"$id"')");
    return "id=$(" + session().curl("previews", QString::fromUtf8(compact(m_previewed)))
           + " | jq -r .id)\n" + second + '\n';
}

} // namespace laneway
