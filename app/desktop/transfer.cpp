#include "desktop/transfer.h"

#include <QFile>
#include <QSaveFile>

namespace laneway {
namespace {

constexpr std::chrono::minutes patience{2};

} // namespace

void Transfer::download(const QString &path, const QVariantMap &query, const QUrl &file)
{
    const auto output = std::make_shared<QSaveFile>(file.toLocalFile());
    const auto problem = [output] {
        return tr("Cannot write %1: %2").arg(output->fileName(), output->errorString());
    };
    if (!output->open(QIODevice::WriteOnly)) {
        end(problem());
        return;
    }
    const auto write = [this, output](const QByteArray &bytes) {
        output->write(bytes);
        m_bytes += bytes.size();
        emit changed();
    };
    begin({.target = Session::target(path, query), .patience = patience, .sink = write},
          [output, problem] { return output->commit() ? QString() : problem(); });
}

void Transfer::upload(const QString &path, const QVariantMap &query, const QUrl &file)
{
    const auto input = std::make_shared<QFile>(file.toLocalFile());
    if (const Session &session = Session::of(this); !session.canWrite()) {
        end(session.whyNot());
    } else if (!input->open(QIODevice::ReadOnly)) {
        end(tr("Cannot read %1: %2").arg(input->fileName(), input->errorString()));
    } else {
        begin({.method = "POST",
               .target = Session::target(path, query),
               .patience = patience,
               .source = input},
              [] { return QString(); });
    }
}

void Transfer::cancel()
{
    end({});
}

void Transfer::begin(CellRequest request, std::function<QString()> commit)
{
    end({});
    m_bytes = 0;
    m_call = new QObject(this);
    Session &session = Session::of(this);
    connect(&session, &Session::epochChanged, m_call, [this] { cancel(); });
    session.send(
        std::move(request), m_call,
        [this, &session, call = m_call, commit = std::move(commit)](const CellReply &reply) {
            if (call != m_call)
                return;
            end(reply ? commit() : reply.error);
            if (m_error.isEmpty())
                emit finished(session.toScript(reply.json));
        });
    emit changed();
}

void Transfer::end(const QString &error)
{
    if (m_call)
        std::exchange(m_call, nullptr)->deleteLater();
    m_error = error;
    emit changed();
}

} // namespace laneway
