#pragma once

#include <QCoreApplication>
#include <QJsonArray>
#include <QJsonObject>

namespace laneway {

/// An action's form, as resources/actions.json describes it, and what has been entered in it.
class ActionForm
{
    Q_DECLARE_TR_FUNCTIONS(ActionForm)

public:
    /// The body for a preview, unless a field is missing or wrong.
    struct Reading {
        QJsonObject request;
        /// The first such field, and what is wrong with it; no `error` if it is only empty.
        QString field;
        QString error;
    };

    ActionForm() = default;
    /// `request` names the action and its target, and may fill in fields.
    explicit ActionForm(const QJsonObject &request);

    [[nodiscard]] bool isKnown() const { return !m_description.isEmpty(); }
    [[nodiscard]] const QJsonObject &description() const { return m_description; }
    [[nodiscard]] const QJsonObject &opening() const { return m_opening; }
    /// The fields that can apply to this request.
    [[nodiscard]] const QJsonArray &fields() const { return m_fields; }
    /// By field: the text as typed, or a boolean, or the object of options.
    [[nodiscard]] const QJsonObject &entries() const { return m_entries; }
    /// Whether the other entries call for this field.
    [[nodiscard]] bool applies(const QJsonObject &field) const;

    void enter(const QString &name, const QJsonValue &value) { m_entries.insert(name, value); }
    [[nodiscard]] Reading read() const;

private:
    QJsonObject m_description;
    QJsonObject m_opening;
    QJsonArray m_fields;
    QJsonObject m_entries;
};

} // namespace laneway
