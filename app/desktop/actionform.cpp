#include "desktop/actionform.h"

#include "desktop/payloadlines.h"

#include <QFile>
#include <QJsonDocument>
#include <QLocale>

namespace laneway {
namespace {

const QJsonObject &descriptions()
{
    static const QJsonObject all = [] {
        QFile file(":/resources/actions.json");
        return file.open(QIODevice::ReadOnly) ? QJsonDocument::fromJson(file.readAll()).object()
                                              : QJsonObject();
    }();
    return all;
}

/// `path` is member names joined by dots.
bool has(const QJsonObject &request, const QString &path)
{
    QJsonValue value = request;
    for (const QString &name : path.split('.'))
        value = value.toObject().value(name);
    return !value.isUndefined() && !value.isNull();
}

bool suits(const QJsonObject &field, const QJsonObject &request)
{
    const QJsonObject given = field["given"].toObject();
    return std::ranges::all_of(given.keys(), [&](const QString &path) {
        return has(request, path) == given[path].toBool();
    });
}

QJsonValue asEntered(const QJsonValue &value, const QString &kind)
{
    if (kind == u"boolean")
        return value.toBool();
    if (kind == u"options")
        return value.toObject();
    if (value.isObject())
        return QString::fromUtf8(QJsonDocument(value.toObject()).toJson(QJsonDocument::Compact));
    return value.isDouble() ? QString::number(value.toDouble(), 'g', 16) : value.toString();
}

} // namespace

ActionForm::ActionForm(const QJsonObject &request)
    : m_description(descriptions()[request["action"].toString()].toObject()), m_opening(request)
{
    for (const auto &item : m_description.value("fields").toArray()) {
        const QJsonObject field = item.toObject();
        if (!suits(field, request))
            continue;
        const QString name = field["name"].toString();
        m_fields.append(field);
        enter(name, asEntered(request.contains(name) ? request[name] : field["default"],
                              field["kind"].toString()));
    }
}

bool ActionForm::applies(const QJsonObject &field) const
{
    const QJsonObject when = field["when"].toObject();
    return std::ranges::all_of(when.keys(), [&](const QString &name) {
        return when[name].toArray().contains(m_entries[name]);
    });
}

ActionForm::Reading ActionForm::read() const
{
    QJsonObject request = m_opening;
    for (const auto &item : m_fields) {
        const QJsonObject field = item.toObject();
        const QString name = field["name"].toString();
        const QString kind = field["kind"].toString();
        request.remove(name);
        if (!applies(field))
            continue;

        QJsonValue value = m_entries[name];
        const QString text = value.toString();
        if (value.isObject() ? value.toObject().isEmpty() : !value.isBool() && text.isEmpty()) {
            if (field["required"].toBool())
                return {.field = name};
            if (field["emptyIsNull"].toBool())
                request.insert(name, QJsonValue::Null);
            continue;
        }

        QString error;
        bool isValid = true;
        // Numbers are shown with commas between thousands, and so may be pasted with them.
        const QLocale english(QLocale::English);
        if (kind == u"integer") {
            value = english.toLongLong(text.trimmed(), &isValid);
            error = tr("Enter a whole number.");
        } else if (kind == u"number") {
            value = english.toDouble(text.trimmed(), &isValid);
            error = tr("Enter a number.");
        } else if (kind == u"payload" || kind == u"object") {
            error = jsonError(text);
            isValid = error.isEmpty();
        }
        if (isValid && kind == u"object") {
            const QJsonDocument document = QJsonDocument::fromJson(text.toUtf8());
            value = document.object();
            isValid = document.isObject();
            error = tr("Enter a JSON object.");
        }
        if (!isValid)
            return {.field = name, .error = error};
        request.insert(name, value);
    }
    return {request};
}

} // namespace laneway
