#include "client/profiles.h"

#include "model/text.h"

#include <QDir>
#include <QJsonArray>
#include <QJsonDocument>
#include <QLockFile>
#include <QRegularExpression>
#include <QSaveFile>
#include <QStandardPaths>
#include <QUrl>

#include <algorithm>

namespace laneway {
namespace {

constexpr int formatVersion = 1;
constexpr qsizetype maxNameLength = 80;
constexpr int lockPatienceMs = 1000;

Error fieldError(const std::string &field, const std::string &text)
{
    return {Error::Kind::Invalid, text, R"({"field":")" + field + R"("})"};
}

/// Each field is added in turn, so that the first refusal tells which is at fault.
Result<> checkAddress(const Profile &profile)
{
    Profile partial{.addresses = profile.addresses};
    const auto objection = [&partial] { return CellClient(partial.address()).settingsError(); };
    if (const QString text = objection(); !text.isEmpty())
        return fieldError("addresses", text.toStdString());
    for (const auto &[name, field] : {std::pair{"pathPrefix", &Profile::pathPrefix},
                                      {"proxy", &Profile::proxy},
                                      {"caFile", &Profile::caFile},
                                      {"cluster", &Profile::cluster}}) {
        partial.*field = profile.*field;
        if (const QString text = objection(); !text.isEmpty())
            return fieldError(name, text.toStdString());
    }
    return Done{};
}

Result<> check(const Profile &profile)
{
    static const QRegularExpression color(
        QRegularExpression::anchoredPattern("(#[0-9a-fA-F]{6})?"));
    if (profile.name.isEmpty() || profile.name.size() > maxNameLength
        || hasControlCharacter(profile.name.toStdString()))
        return fieldError("name", "a profile needs a name of at most 80 characters, on one line");
    if (!color.match(profile.color).hasMatch())
        return fieldError("color", "the colour must look like #c22a2a");
    if (!QUrl(profile.proxy).password().isEmpty())
        return fieldError("proxy", "the proxy's password belongs in the keychain");
    return checkAddress(profile);
}

} // namespace

QString ProfileSecrets::encode() const
{
    const QJsonObject json{
        {"version", formatVersion}, {"token", token}, {"proxyPassword", proxyPassword}};
    return QString::fromUtf8(QJsonDocument(json).toJson(QJsonDocument::Compact));
}

ProfileSecrets ProfileSecrets::decode(const QString &text)
{
    const QJsonObject json = QJsonDocument::fromJson(text.toUtf8()).object();
    return {json["token"].toString(), json["proxyPassword"].toString()};
}

CellAddress Profile::address(const ProfileSecrets &secrets) const
{
    CellAddress result{
        .token = secrets.token, .proxy = proxy, .caFile = caFile, .cluster = cluster};
    const QString prefix = pathPrefix.split('/', Qt::SkipEmptyParts).join('/');
    for (QString url : addresses) {
        while (url.endsWith('/'))
            url.chop(1);
        result.urls.append(prefix.isEmpty() ? url : url + '/' + prefix);
    }
    if (!proxy.isEmpty() && !secrets.proxyPassword.isEmpty()) {
        QUrl url(proxy);
        url.setPassword(secrets.proxyPassword);
        result.proxy = url.toString(QUrl::FullyEncoded);
    }
    return result;
}

QJsonObject Profile::toJson() const
{
    return {{"id", id},
            {"name", name},
            {"color", color},
            {"addresses", QJsonArray::fromStringList(addresses)},
            {"pathPrefix", pathPrefix},
            {"proxy", proxy},
            {"caFile", caFile},
            {"production", isProduction},
            {"secrets", hasSecrets},
            {"cluster", cluster}};
}

Profile Profile::fromJson(const QJsonObject &json)
{
    const auto text = [&json](const char *key) { return json[key].toString().trimmed(); };
    return {text("id"), text("name"), text("color"), json["addresses"].toVariant().toStringList(),
            text("pathPrefix"), text("proxy"), text("caFile"),
            // A mistyped value must not take the lock off a production cell.
            json.contains("production") && json["production"].toBool(true),
            json["secrets"].toBool(), text("cluster")};
}

QString ProfileStore::defaultPath()
{
    return QStandardPaths::writableLocation(QStandardPaths::GenericConfigLocation)
           + "/laneway/profiles.json";
}

Result<std::vector<Profile>> ProfileStore::load() const
{
    std::vector<Profile> profiles;
    QFile file(m_path);
    if (!file.exists())
        return profiles;
    const auto refusal = [this](const QString &cause) {
        return Error::invalid(("cannot read " + m_path + ": " + cause).toStdString());
    };
    if (!file.open(QIODevice::ReadOnly))
        return refusal(file.errorString());

    QJsonParseError error;
    const QJsonObject json = QJsonDocument::fromJson(file.readAll(), &error).object();
    if (error.error != QJsonParseError::NoError)
        return refusal(error.errorString() + " at byte " + QString::number(error.offset));
    if (json["version"].toInt() > formatVersion)
        return refusal("a newer Laneway wrote it");
    if (json["version"] != formatVersion || !json["profiles"].isArray())
        return refusal("it must have \"version\": 1 and a list of \"profiles\"");
    for (const auto &entry : json["profiles"].toArray()) {
        Profile profile = Profile::fromJson(entry.toObject());
        if (profile.id.isEmpty() || profile.name.isEmpty()
            || std::ranges::count(profiles, profile.id, &Profile::id) > 0)
            return refusal("each profile must have a name and an id of its own");
        profiles.push_back(std::move(profile));
    }
    return profiles;
}

Result<> ProfileStore::save(const Profile &profile) const
{
    Q_ASSERT(!profile.id.isEmpty());
    if (const Result<> checked = check(profile); !checked)
        return checked.error();
    return change([&profile](std::vector<Profile> &profiles) -> Result<> {
        const auto namesake = std::ranges::find(profiles, profile.name, &Profile::name);
        if (namesake != profiles.end() && namesake->id != profile.id)
            return fieldError("name", "another profile has that name");
        const auto old = std::ranges::find(profiles, profile.id, &Profile::id);
        if (old == profiles.end())
            profiles.push_back(profile);
        else
            *old = profile;
        return Done{};
    });
}

Result<> ProfileStore::remove(const QString &id) const
{
    return change([&id](std::vector<Profile> &profiles) -> Result<> {
        std::erase_if(profiles, [&id](const Profile &profile) { return profile.id == id; });
        return Done{};
    });
}

Result<> ProfileStore::change(const std::function<Result<>(std::vector<Profile> &)> &edit) const
{
    const auto refusal = [this](const QString &cause) {
        return Error::invalid(("cannot write " + m_path + ": " + cause).toStdString());
    };
    QDir().mkpath(QFileInfo(m_path).path());
    QLockFile lock(m_path + ".lock");
    if (!lock.tryLock(lockPatienceMs)) {
        return refusal(lock.error() == QLockFile::LockFailedError ? "another program has it locked"
                                                                  : "its folder is not writable");
    }
    Result<std::vector<Profile>> profiles = load();
    if (!profiles)
        return profiles.error();
    if (const Result<> edited = edit(*profiles); !edited)
        return edited.error();

    QJsonArray entries;
    for (const Profile &profile : *profiles)
        entries.append(profile.toJson());
    const QJsonDocument document(QJsonObject{{"version", formatVersion}, {"profiles", entries}});
    QSaveFile file(m_path);
    if (!file.open(QIODevice::WriteOnly) || file.write(document.toJson()) < 0 || !file.commit())
        return refusal(file.errorString());
    return Done{};
}

} // namespace laneway
