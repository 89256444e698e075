#include "support/sqlsession.h"

#include <libpq-fe.h>

#include <vector>

namespace laneway::test {

SqlSession::SqlSession(const QString &connectionString)
    : m_connection(PQconnectdb(qUtf8Printable(connectionString)), PQfinish)
{
}

QString SqlSession::run(const QString &statement, const QStringList &parameters, Caller caller)
{
    QByteArrayList texts;
    std::vector<const char *> values;
    for (const QString &parameter : parameters)
        values.push_back(texts.emplace_back(parameter.toUtf8()).constData());

    const std::unique_ptr<PGresult, void (*)(PGresult *)> result(
        PQexecParams(m_connection.get(), qUtf8Printable(statement), int(values.size()), nullptr,
                     values.data(), nullptr, nullptr, 0),
        PQclear);
    const ExecStatusType status = PQresultStatus(result.get());
    if (status != PGRES_COMMAND_OK && status != PGRES_TUPLES_OK) {
        fail(statement + ": " + QString::fromUtf8(PQerrorMessage(m_connection.get())), caller);
        return {};
    }

    QStringList rows;
    for (int row = 0; row < PQntuples(result.get()); ++row) {
        QStringList columns;
        for (int column = 0; column < PQnfields(result.get()); ++column)
            columns << QString::fromUtf8(PQgetvalue(result.get(), row, column));
        rows << columns.join('|');
    }
    return rows.join('\n');
}

} // namespace laneway::test
