#pragma once

#include "desktop/actionform.h"
#include "desktop/session.h"

namespace laneway {

/// The one write in hand: its form, the preview that follows every change to it, the confirmation,
/// and then the operation until it ends. What is applied is always the preview that is shown.
class ActionFlow : public QObject
{
    Q_OBJECT
    QML_NAMED_ELEMENT(Actions)
    QML_SINGLETON
    Q_PROPERTY(bool active READ isActive NOTIFY opened)
    /// The request it was opened with, and that action's `title`, `help` and applicable `fields`.
    Q_PROPERTY(QJSValue request READ request NOTIFY opened)
    Q_PROPERTY(QString title READ title NOTIFY opened)
    Q_PROPERTY(QString help READ help NOTIFY opened)
    Q_PROPERTY(QJSValue fields READ fields NOTIFY opened)
    Q_PROPERTY(QJSValue entries READ entries NOTIFY entered)
    /// The names of the fields that the entries call for.
    Q_PROPERTY(QStringList shownFields READ shownFields NOTIFY entered)
    /// The last preview, or null. It may be applied only while it is `ready`.
    Q_PROPERTY(QJSValue preview READ preview NOTIFY changed)
    Q_PROPERTY(bool ready READ isReady NOTIFY changed)
    Q_PROPERTY(bool busy READ isBusy NOTIFY changed)
    /// Null, or the broker's `error` with its `field`, `code` and `readings`.
    Q_PROPERTY(QJSValue refusal READ refusal NOTIFY changed)
    /// The receipt, or null.
    Q_PROPERTY(QJSValue operation READ operation NOTIFY changed)

public:
    explicit ActionFlow(QObject *parent = nullptr);

    Q_INVOKABLE void open(const QJsonObject &request);
    Q_INVOKABLE void close();
    Q_INVOKABLE void enter(const QString &name, const QJsonValue &value);
    Q_INVOKABLE void apply(const QString &confirm, const QString &reason);
    /// The preview and its application as shell commands.
    Q_INVOKABLE [[nodiscard]] QString curl(const QString &reason) const;

    [[nodiscard]] bool isActive() const { return m_form.isKnown(); }
    [[nodiscard]] QJSValue request() const;
    [[nodiscard]] QString title() const { return m_form.description()["title"].toString(); }
    [[nodiscard]] QString help() const { return m_form.description()["help"].toString(); }
    [[nodiscard]] QJSValue fields() const;
    [[nodiscard]] QJSValue entries() const;
    [[nodiscard]] QStringList shownFields() const;
    [[nodiscard]] QJSValue preview() const { return session().toScript(m_preview); }
    [[nodiscard]] bool isReady() const { return m_step == Step::Ready; }
    [[nodiscard]] bool isBusy() const;
    [[nodiscard]] QJSValue refusal() const { return session().toScript(m_refusal); }
    [[nodiscard]] QJSValue operation() const { return session().toScript(m_operation); }

signals:
    void opened();
    void entered();
    void changed();
    /// The broker has accepted the operation.
    void applied(const QJSValue &operation);

private:
    enum class Step { Incomplete, Previewing, Ready, Applying, Applied };

    [[nodiscard]] Session &session() const { return Session::of(this); }
    [[nodiscard]] QJsonObject confirmation(const QString &confirm, const QString &reason) const;
    /// Withdraws the preview, and asks for another after a pause.
    void reconsider();
    void advance();
    void requestPreview();
    void follow(const QJsonObject &operation);
    void send(const QString &path, const QJsonObject &body, CellClient::Handler handler);

    ActionForm m_form;
    Step m_step = Step::Incomplete;
    /// Counts changes, so that the reply to an earlier form is dropped.
    int m_generation = 0;
    QTimer m_timer;
    QJsonObject m_previewed;
    QJsonObject m_preview;
    QJsonObject m_refusal;
    QJsonObject m_operation;
};

} // namespace laneway
