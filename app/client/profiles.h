#pragma once

#include "client/cellclient.h"

namespace laneway {

/// What the keychain holds for a profile.
struct ProfileSecrets {
    QString token;
    QString proxyPassword;

    [[nodiscard]] bool isEmpty() const { return token.isEmpty() && proxyPassword.isEmpty(); }
    [[nodiscard]] QString encode() const;
    static ProfileSecrets decode(const QString &text);
    bool operator==(const ProfileSecrets &) const = default;
};

/// A saved way to reach a cell. It holds no secret. docs/desktop.md describes its file.
struct Profile {
    /// Never changes, and names the keychain's entry.
    QString id;
    QString name;
    /// `#rrggbb`, or empty.
    QString color;
    QStringList addresses;
    QString pathPrefix;
    QString proxy;
    QString caFile;
    bool isProduction = false;
    /// Whether the keychain has an entry for it.
    bool hasSecrets = false;
    QString cluster;

    [[nodiscard]] CellAddress address(const ProfileSecrets &secrets = {}) const;
    [[nodiscard]] QJsonObject toJson() const;
    static Profile fromJson(const QJsonObject &json);
};

/// The file of profiles. Each change reads it afresh under a lock, as other programs share it.
class ProfileStore
{
public:
    /// `laneway/profiles.json` in the XDG configuration home.
    [[nodiscard]] static QString defaultPath();

    explicit ProfileStore(QString path = defaultPath()) : m_path(std::move(path)) {}

    /// A missing file has no profiles. One that cannot be understood is never overwritten.
    [[nodiscard]] Result<std::vector<Profile>> load() const;
    /// Adds it, or replaces the one with its id. An error's `details` may name the `field`.
    Result<> save(const Profile &profile) const;
    Result<> remove(const QString &id) const;

private:
    Result<> change(const std::function<Result<>(std::vector<Profile> &)> &edit) const;

    QString m_path;
};

} // namespace laneway
