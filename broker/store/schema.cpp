#include "store/schema.h"

#include <QCryptographicHash>
#include <QDir>
#include <QFile>
#include <QLoggingCategory>

namespace laneway {
namespace {

Q_LOGGING_CATEGORY(logSchema, "laneway.schema", QtInfoMsg)

/// The embedded files of a folder, by name.
std::vector<std::string> scriptsIn(const SchemaSource &source, const char *folder)
{
    std::vector<std::string> scripts;
    const QDir directory(QString(source.folder) + folder);
    for (const QString &name : directory.entryList(QDir::Files, QDir::Name)) {
        QFile file(directory.filePath(name));
        if (file.open(QIODevice::ReadOnly))
            scripts.push_back(file.readAll().toStdString());
    }
    return scripts;
}

QCoro::Task<Result<>> checkServer(Connection &connection)
{
    const Result<Rows> server = co_await connection.run(Statement(R"(
        SELECT current_setting('server_version_num')::int >= 150000 AS is_recent,
               current_setting('server_version') AS version,
               current_setting('server_encoding') AS encoding,
               current_setting('fsync')::boolean AS fsync)"));
    if (!server)
        co_return server.error();
    const Rows::Row row = (*server)[0];
    if (!row["is_recent"].boolean()) {
        co_return Error::internal("Laneway needs PostgreSQL 15 or later, and this server is "
                                  + std::string(row["version"].text()));
    }
    const std::string encoding(row["encoding"].text());
    if (encoding != "UTF8" && encoding != "SQL_ASCII")
        co_return Error::internal("Laneway needs a UTF8 database, and this one is " + encoding);
    if (!row["fsync"].boolean())
        qCWarning(logSchema) << "PostgreSQL runs with fsync off: a power cut can lose messages";
    co_return Done{};
}

struct SchemaState {
    int version = 0;
    std::string functionsHash;
};

QCoro::Task<Result<SchemaState>> readState(Connection &connection, std::string schema)
{
    const Result<Rows> exists = co_await connection.run(Statement(R"(
        SELECT FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
        WHERE n.nspname = $1 AND c.relname = 'schema_versions')",
                                                                  schema));
    if (!exists)
        co_return exists.error();
    SchemaState state;
    if (exists->empty())
        co_return state;

    // A statement's text is a constant, so the search path names the schema. It is put back.
    const Result<> entered =
        co_await connection.runScript("SAVEPOINT reading; SET LOCAL search_path = " + schema);
    if (!entered)
        co_return entered.error();
    const Result<Rows> latest = co_await connection.run(
        Statement("SELECT version, functions_hash FROM schema_versions ORDER BY 1 DESC LIMIT 1"));
    if (!latest)
        co_return latest.error();
    for (const Rows::Row row : *latest) {
        state.version = int(row["version"].integer());
        state.functionsHash = row["functions_hash"].text();
    }
    const Result<> left = co_await connection.runScript("ROLLBACK TO reading; RELEASE reading");
    if (!left)
        co_return left.error();
    co_return state;
}

/// The script that takes a schema from `state` to this program's; empty if it is there already.
Result<std::string> upgradeScript(const SchemaSource &source, const SchemaState &state)
{
    const std::string name = source.name;
    const std::vector<std::string> migrations = scriptsIn(source, "migrations");
    const auto version = int(migrations.size());
    if (state.version > version) {
        return Error::internal("the database's schema is version " + std::to_string(state.version)
                               + ", newer than the " + std::to_string(version) + " that this "
                               + source.owner + " knows; upgrade Laneway");
    }

    std::string functions;
    for (const std::string &script : scriptsIn(source, "functions"))
        functions += script;
    const std::string hash =
        QCryptographicHash::hash(functions, QCryptographicHash::Sha256).toHex().toStdString();
    if (state.version == version && state.functionsHash == hash)
        return std::string();

    std::string script;
    if (state.version == 0) {
        // CREATE SCHEMA IF NOT EXISTS would need a right that the owner of one made for it lacks.
        script = "DO $$ BEGIN IF to_regnamespace('" + name + "') IS NULL THEN CREATE SCHEMA " + name
                 + "; END IF; END $$; CREATE TABLE IF NOT EXISTS " + name + R"(.schema_versions (
                version int PRIMARY KEY,
                applied_at timestamptz NOT NULL DEFAULT now(),
                functions_hash text);)";
    }
    for (int done = state.version; done < version; ++done) {
        script += migrations[std::size_t(done)];
        script +=
            "INSERT INTO " + name + ".schema_versions VALUES (" + std::to_string(done + 1) + ");";
    }
    // Unchecked bodies let the files come in any order.
    return script + "SET LOCAL check_function_bodies = off;" + functions
           + "REVOKE ALL ON ALL FUNCTIONS IN SCHEMA " + name + " FROM PUBLIC; UPDATE " + name
           + ".schema_versions SET functions_hash = '" + hash
           + "' WHERE version = " + std::to_string(version) + ";";
}

} // namespace

QCoro::Task<Result<>> prepareSchema(Connection &connection, bool mayChange, SchemaSource source)
{
    Result<> step = co_await checkServer(connection);
    if (step) {
        step = co_await connection.runScript("BEGIN; SET LOCAL statement_timeout = 0;"
                                             "SELECT pg_advisory_xact_lock(x'4c57'::int, 1)");
    }
    if (!step)
        co_return step;

    const Result<SchemaState> state = co_await readState(connection, source.name);
    const Result<std::string> script = state ? upgradeScript(source, *state) : state.error();
    if (!script)
        step = script.error();
    else if (!script->empty() && !mayChange)
        step = Error::internal(
            std::string("the database's schema is not the one this ") + source.owner
            + " needs, and it is set not to apply its schema; start it once with that turned on");
    else
        step = co_await connection.runScript(*script + "COMMIT");

    if (!step)
        connection.close();
    else if (!script->empty())
        qCInfo(logSchema) << (state->version == 0 ? "Created the schema" : "Updated the schema");
    co_return step;
}

} // namespace laneway
