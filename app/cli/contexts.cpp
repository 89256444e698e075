#include "cli/contexts.h"

#include "cli/invocation.h"
#include "cli/yamlfile.h"
#include "keychain/keychain.h"
#include "model/text.h"

#include <QDir>
#include <QEventLoop>
#include <QSaveFile>

namespace laneway::cli {
namespace {

constexpr const char *defaultServer = "http://127.0.0.1:6632";
constexpr int choiceVersion = 1;

/// LANEWAY_<name>, else QUEEN_<name>. An empty variable counts as unset.
std::string variable(const std::string &name)
{
    const QByteArray own = qgetenv(("LANEWAY_" + name).c_str());
    return (own.isEmpty() ? qgetenv(("QUEEN_" + name).c_str()) : own).toStdString();
}

/// Holds which context is current. The desktop console has no use for that.
QString choicePath()
{
    return QFileInfo(ProfileStore::defaultPath()).path() + "/lanectl.json";
}

Document readChoice()
{
    if (!QFile::exists(choicePath()))
        return {};
    const std::string path = choicePath().toStdString();
    const Result<Document> choice = Document::parse(readText(path));
    if (!choice || (*choice)["version"].integer() != choiceVersion)
        throw Stop{ExitCode::Usage, "cannot understand " + path + "; delete it to start afresh"};
    return *choice;
}

std::string referredToken(const Context &context)
{
    const std::string &reference = context.tokenReference;
    if (reference.empty() || reference == "env")
        return {};
    if (reference.starts_with("literal:"))
        return reference.substr(reference.find(':') + 1);
    if (reference.starts_with("file://"))
        return readText(reference.substr(reference.find("//") + 2));
    throw Stop{ExitCode::AccessDenied, "the token of " + context.name()
                                           + " is in queenctl's keychain; run `lanectl login`"};
}

/// The desktop console uses the same.
QString entryName(const Profile &profile)
{
    return "profile/" + profile.id;
}

Stop keychainFailure(const Error &error)
{
    return {ExitCode::AccessDenied, "cannot use the keychain: " + error.message
                                        + ". Without one, give the token in LANEWAY_TOKEN"};
}

} // namespace

Contexts::Contexts(const std::string &queenFile)
{
    if (!queenFile.empty()) {
        readQueenFile(queenFile);
        return;
    }
    for (const Profile &profile : orStop(ProfileStore().load()))
        m_all.push_back({profile});
    if (const QString path = QDir::homePath() + "/.queen/config.yaml"; QFile::exists(path))
        readQueenFile(path.toStdString());

    // A profile is known by its id, since the console can rename it.
    const Document choice = readChoice();
    if (!choice["name"].text().empty())
        m_current = choice["name"].text();
    for (const Context &context : m_all) {
        if (!context.profile.id.isEmpty()
            && context.profile.id.toStdString() == choice["id"].text())
            m_current = context.name();
    }
}

void Contexts::readQueenFile(const std::string &path)
{
    Faults faults(path);
    for (const Record &record : readYaml(readText(path), faults)) {
        m_current = record.value["current-context"].text();
        for (const Document &entry : record.value["contexts"].children()) {
            Context context{.tokenReference = entry["token-ref"].text(),
                            .isInsecure = parseBool(entry["insecure"].text()).value_or(false)};
            context.profile.name = QString::fromStdString(entry["name"].text());
            context.profile.addresses.append(QString::fromStdString(entry["server"].text()));
            if (!find(context.name()))
                m_all.push_back(context);
        }
    }
    faults.refuseIfAny();
}

std::optional<Context> Contexts::find(const std::string &name) const
{
    const auto found = std::ranges::find(m_all, name, &Context::name);
    return found == m_all.end() ? std::nullopt : std::optional(*found);
}

Context Contexts::named(const std::string &name) const
{
    if (const std::optional<Context> context = find(name))
        return *context;
    throw Stop{ExitCode::Usage,
               "there is no context named " + name + "; `lanectl config get-contexts` lists them"};
}

void Contexts::use(const std::optional<Context> &context)
{
    Fields choice;
    choice.set("version", choiceVersion);
    if (context)
        choice.set("name", context->name()).set("id", context->profile.id.toStdString());
    QDir().mkpath(QFileInfo(choicePath()).path());
    QSaveFile file(choicePath());
    if (!file.open(QIODevice::WriteOnly) || file.write(choice.json().c_str()) < 0
        || !file.commit()) {
        throw Stop{ExitCode::Failure,
                   ("cannot write " + choicePath() + ": " + file.errorString()).toStdString()};
    }
}

std::string queenFileOf(const Invocation &invocation)
{
    return invocation.has("config") ? invocation.text("config") : variable("CONFIG");
}

Context chosenContext(const Invocation &invocation)
{
    // A context's token goes only to that context's server.
    std::string server = invocation.text("server");
    if (server.empty() && !invocation.has("context"))
        server = variable("SERVER");
    if (server.empty()) {
        const Contexts contexts(queenFileOf(invocation));
        for (const std::string &name :
             {invocation.text("context"), variable("CONTEXT"), contexts.current()}) {
            if (!name.empty())
                return contexts.named(name);
        }
        server = defaultServer;
    }
    Context unnamed;
    unnamed.profile.addresses.append(QString::fromStdString(server));
    return unnamed;
}

std::string givenToken(const Invocation &invocation)
{
    return invocation.text("token").empty() ? variable("TOKEN") : invocation.text("token");
}

std::string givenCluster(const Invocation &invocation)
{
    return invocation.text("cluster").empty() ? variable("CLUSTER") : invocation.text("cluster");
}

CellAddress addressOf(const Context &context, const Invocation &invocation)
{
    std::string token = givenToken(invocation);
    if (token.empty())
        token = referredToken(context);

    ProfileSecrets secrets;
    if (token.empty() || !context.profile.proxy.isEmpty())
        secrets = readSecrets(context.profile);
    if (!token.empty())
        secrets.token = QString::fromStdString(token);
    CellAddress address = context.profile.address(secrets);
    if (const std::string cluster = givenCluster(invocation); !cluster.empty()) {
        // To pass over it would send the command to a cluster that was not asked for.
        if (secrets.token.startsWith("qk_")) {
            throw Stop{ExitCode::Usage, "an API key belongs to one cluster; leave out --cluster "
                                        "and its variable, and use that cluster's host name"};
        }
        address.cluster = QString::fromStdString(cluster);
    }
    return address;
}

ProfileSecrets readSecrets(const Profile &profile)
{
    if (!profile.hasSecrets)
        return {};
    QEventLoop loop;
    std::optional<Result<QString>> entry;
    keychain::read(entryName(profile), &loop, [&](const Result<QString> &outcome) {
        entry = outcome;
        loop.quit();
    });
    loop.exec();
    if (!*entry)
        throw keychainFailure(entry->error());
    return ProfileSecrets::decode(**entry);
}

void writeSecrets(const Profile &profile, const ProfileSecrets &secrets)
{
    QEventLoop loop;
    Result<> written = Done{};
    keychain::write(entryName(profile), secrets.isEmpty() ? QString() : secrets.encode(), &loop,
                    [&](const Result<> &outcome) {
                        written = outcome;
                        loop.quit();
                    });
    loop.exec();
    if (!written)
        throw keychainFailure(written.error());
}

} // namespace laneway::cli
