#include "desktop/cells/cells.h"

#include "desktop/cells/localbroker.h"
#include "desktop/preferences.h"
#include "desktop/sentence.h"
#include "desktop/session.h"
#include "desktop/singleton.h"
#include "keychain/keychain.h"

#include <QRegularExpression>
#include <QUuid>

namespace laneway {
namespace {

using namespace std::chrono_literals;

constexpr auto unlockSpan = 15min;
constexpr auto pollInterval = 15s;
constexpr const char *localId = "local";
constexpr const char *linkId = "link";
/// For a production profile that has no colour.
constexpr const char *productionColor = "#d93636";

bool isSaved(const QString &id)
{
    return id != localId && id != linkId;
}

QString keyOf(const QString &id)
{
    return "profile/" + id;
}

QString canonical(const QString &url)
{
    const Result<Endpoint> endpoint = Endpoint::parse(url.toStdString());
    return endpoint ? QString::fromStdString(endpoint->url()) : url;
}

} // namespace

Cells::Cells(Session &session, LocalBroker &local, Preferences &preferences)
    : m_session(session), m_local(local), m_preferences(preferences)
{
    m_cells[localId].profile = {.id = localId, .name = tr("Local")};
    connect(&local, &LocalBroker::changed, this, &Cells::followLocal);
    // The open cell's summary comes every few seconds, so its news need not wait for the next poll.
    connect(&session, &Session::summaryChanged, this, [this] {
        const int critical = m_session.summary().property("findings").property("critical").toInt();
        if (std::exchange(m_criticalFindings, critical) != critical)
            poll();
    });
    m_lockTimer.setInterval(1s);
    connect(&m_lockTimer, &QTimer::timeout, this, [this] {
        if (clock() >= m_unlockedUntil)
            lock();
    });
    connect(&m_pollTimer, &QTimer::timeout, this, &Cells::poll);
    m_pollTimer.start(pollInterval);
    reload();
    settle();
}

Cells *Cells::create(QQmlEngine *engine, QJSEngine *)
{
    return new Cells(singleton<Session>(*engine, "Session"),
                     singleton<LocalBroker>(*engine, "LocalBroker"),
                     singleton<Preferences>(*engine, "Preferences"));
}

void Cells::resume(bool wantsLocal)
{
    const QString last = m_preferences.recall("cell", localId).toString();
    open(!wantsLocal && m_cells.contains(last) ? last : localId);
    if (m_current == localId)
        m_local.start();
}

void Cells::open(const QString &id)
{
    if (id == m_current || !m_cells.contains(id))
        return;
    m_current = id;
    if (id != linkId)
        m_preferences.remember("cell", id);
    m_unlockedUntil = {};
    m_session.leave();
    present();
}

void Cells::visit(const QStringList &links, const QString &token)
{
    // A link from a gateway's web console ends in /?cluster=shop or /console?cluster=shop.
    static const QRegularExpression clusterPart(R"(/(?:console)?\?cluster=([\w-]+)$)");
    const QString cluster = clusterPart.match(links.value(0)).captured(1);
    QStringList addresses = links;
    addresses.replaceInStrings(clusterPart, QString());

    const auto answersTo = [&addresses](const auto &entry) {
        const Profile &profile = entry.second.profile;
        QStringList known{profile.name};
        for (const QString &url : profile.address().urls)
            known.append(canonical(url));
        return isSaved(profile.id) && std::ranges::any_of(addresses, [&](const QString &address) {
                   return known.contains(canonical(address));
               });
    };
    const auto known = std::ranges::find_if(m_cells, answersTo);
    const QString id = known == m_cells.end() ? QString(linkId) : known->first;
    Cell &cell = m_cells[id];
    if (id == linkId) {
        const QUrl first(addresses.value(0));
        const QString host = first.adjusted(QUrl::RemoveUserInfo).authority();
        cell = {{.id = id, .name = host.isEmpty() ? tr("Unnamed") : host, .addresses = addresses}};
    }
    if (!token.isEmpty())
        cell.secrets.token = token;
    if (!cluster.isEmpty())
        setCluster(id, cluster);
    open(id);
    settle();
}

QVariantMap Cells::save(const QVariantMap &form)
{
    Profile profile = Profile::fromJson(QJsonObject::fromVariantMap(form));
    const QString formerId = profile.id;
    const auto former = m_cells.find(formerId);
    if (former != m_cells.end() && former->second.awaitsKeychain)
        return {{"error", tr("The keychain has not answered yet. Unlock it first.")}};
    const ProfileSecrets kept = former == m_cells.end() ? ProfileSecrets() : former->second.secrets;
    const bool isNew = former == m_cells.end() || !isSaved(formerId);
    if (isNew)
        profile.id = QUuid::createUuid().toString(QUuid::WithoutBraces);
    profile.hasSecrets = !isNew && former->second.profile.hasSecrets;

    ProfileSecrets secrets = kept;
    if (form.contains("token"))
        secrets.token = form["token"].toString().trimmed();
    if (const QUrl proxy(profile.proxy); !proxy.password().isEmpty()) {
        secrets.proxyPassword = proxy.password();
        profile.proxy = proxy.toString(QUrl::RemovePassword | QUrl::FullyEncoded);
    } else if (former != m_cells.end() && profile.proxy != former->second.profile.proxy) {
        secrets.proxyPassword.clear();
    }

    if (const Result<> saved = m_store.save(profile); !saved) {
        QVariantMap refusal =
            QJsonDocument::fromJson(QByteArray::fromStdString(saved.error().details))
                .object()
                .toVariantMap();
        refusal["error"] = sentence(saved.error());
        return refusal;
    }
    m_cells[profile.id].profile = profile;
    if (isNew || secrets != kept || form.contains("token"))
        keepSecrets(profile.id, secrets);
    if (formerId == linkId) {
        m_cells.erase(linkId);
        if (m_current == linkId)
            open(profile.id);
    }
    reload();
    settle();
    return {{"id", profile.id}};
}

QString Cells::remove(const QString &id)
{
    if (id == localId || !m_cells.contains(id))
        return {};
    if (isSaved(id)) {
        if (const Result<> removed = m_store.remove(id); !removed)
            return sentence(removed.error());
        keepSecrets(id, {});
    }
    if (id == m_current)
        open(localId);
    m_cells.erase(id);
    settle();
    return {};
}

void Cells::setToken(const QString &id, const QString &token)
{
    if (const auto cell = m_cells.find(id); cell != m_cells.end()) {
        keepSecrets(id, {token.trimmed(), cell->second.secrets.proxyPassword});
        settle();
    }
}

void Cells::setCluster(const QString &id, const QString &cluster)
{
    const auto cell = m_cells.find(id);
    if (cell == m_cells.end())
        return;
    Profile &profile = cell->second.profile;
    profile.cluster = cluster;
    if (isSaved(id)) {
        if (const Result<> saved = m_store.save(profile); !saved)
            m_error = sentence(saved.error());
    }
    settle();
}

void Cells::reload()
{
    const Result<std::vector<Profile>> profiles = m_store.load();
    m_error = profiles ? QString() : sentence(profiles.error());
    if (!profiles)
        return;
    for (const Profile &profile : *profiles) {
        if (!isSaved(profile.id))
            continue;
        const bool isNew = !m_cells.contains(profile.id);
        m_cells[profile.id].profile = profile;
        if (isNew && profile.hasSecrets)
            fetchSecrets(profile.id);
    }
}

void Cells::fetchSecrets(const QString &id)
{
    m_cells[id].awaitsKeychain = true;
    keychain::read(keyOf(id), this, [this, id](const Result<QString> &entry) {
        const auto found = m_cells.find(id);
        if (found == m_cells.end() || !std::exchange(found->second.awaitsKeychain, false))
            return;
        Cell &cell = found->second;
        if (entry) {
            const ProfileSecrets stored = ProfileSecrets::decode(*entry);
            cell.secrets.proxyPassword = stored.proxyPassword;
            // One from the environment outranks it.
            if (cell.secrets.token.isEmpty())
                cell.secrets.token = stored.token;
        } else {
            cell.keychainProblem =
                tr("The keychain did not give the token. It says: %1").arg(sentence(entry.error()));
        }
        settle();
    });
}

void Cells::keepSecrets(const QString &id, const ProfileSecrets &secrets)
{
    Cell &cell = m_cells[id];
    // The last write may still be under way, and the profile not yet marked.
    const bool mayHaveEntry = cell.profile.hasSecrets || !cell.secrets.isEmpty();
    cell.secrets = secrets;
    cell.awaitsKeychain = false;
    cell.keychainProblem.clear();
    const bool isEmpty = secrets.isEmpty();
    if (!isSaved(id) || (isEmpty && !mayHaveEntry))
        return;
    const auto note = [this, id, isEmpty](const Result<> &written) {
        const auto found = m_cells.find(id);
        if (found == m_cells.end())
            return;
        Cell &kept = found->second;
        kept.profile.hasSecrets = written && !isEmpty;
        if (const Result<> saved = m_store.save(kept.profile); !saved)
            m_error = sentence(saved.error());
        if (!written && !isEmpty) {
            kept.keychainProblem =
                tr("There is no keychain to use, so the token is kept only until you quit.");
        }
        emit listChanged();
    };
    keychain::write(keyOf(id), isEmpty ? QString() : secrets.encode(), this, note);
}

void Cells::followLocal()
{
    const bool serves = m_local.state() == LocalBroker::State::Running;
    m_cells[localId].profile.addresses = serves ? QStringList{m_local.url()} : QStringList();
    settle();
}

void Cells::settle()
{
    for (auto &[id, cell] : m_cells) {
        const CellAddress address = cell.profile.address(cell.secrets);
        if (address.urls.isEmpty() || cell.awaitsKeychain) {
            cell.watch.reset();
        } else if (!cell.watch || cell.watch->address() != address) {
            cell.watch = std::make_unique<CellWatch>(address);
            connect(cell.watch.get(), &CellWatch::changed, this, &Cells::healthChanged);
            connect(cell.watch.get(), &CellWatch::found, this,
                    [this, watched = id](const QJsonArray &findings) {
                        emit found(watched, m_cells.at(watched).profile.name, findings);
                    });
            cell.watch->poll();
        }
    }
    present();
    emit listChanged();
    emit healthChanged();
}

void Cells::present()
{
    const auto found = m_cells.find(m_current);
    if (found == m_cells.end())
        return;
    const Cell &cell = found->second;
    const Profile &profile = cell.profile;
    const CellAddress address = cell.watch ? cell.watch->address() : CellAddress();
    if (address != m_session.address()) {
        m_unlockedUntil = {};
        if (cell.watch)
            m_session.connectTo(address, profile.name);
        else
            m_session.leave();
    }

    const bool isLocked = profile.isProduction && !m_unlockedUntil.isValid();
    QColor color(profile.color);
    if (!color.isValid())
        color = profile.isProduction ? QColor(productionColor) : QColor(Qt::transparent);
    m_session.setLock(
        isLocked ? tr("%1 is a production cell. Unlock it to make changes.").arg(profile.name)
                 : QString());
    m_session.setProperty("cellName", profile.name);
    m_session.setProperty("cellColor", color);
    m_session.setProperty("cellNote", !profile.isProduction ? QString()
                                      : isLocked            ? tr("Production, read-only")
                                                            : tr("Production, unlocked"));
    if (!m_unlockedUntil.isValid())
        m_lockTimer.stop();
    emit currentChanged();
}

void Cells::unlock()
{
    if (!isProduction())
        return;
    m_unlockedUntil = clock().addDuration(unlockSpan);
    m_lockTimer.start();
    present();
}

void Cells::lock()
{
    m_unlockedUntil = {};
    present();
}

void Cells::poll()
{
    for (const auto &[id, cell] : m_cells) {
        if (cell.watch)
            cell.watch->poll();
    }
}

QVariantList Cells::all() const
{
    std::vector<const Cell *> cells;
    cells.reserve(m_cells.size());
    for (const auto &[id, cell] : m_cells)
        cells.push_back(&cell);
    std::ranges::sort(cells, {}, [](const Cell *cell) {
        return std::pair(cell->profile.id != localId, cell->profile.name.toCaseFolded());
    });

    QVariantList list;
    for (const Cell *cell : cells) {
        QVariantMap entry = cell->profile.toJson().toVariantMap();
        if (cell->profile.isProduction && cell->profile.color.isEmpty())
            entry["color"] = productionColor;
        entry["saved"] = isSaved(cell->profile.id);
        entry["hasToken"] = !cell->secrets.token.isEmpty();
        entry["keychainProblem"] = cell->keychainProblem;
        list.append(entry);
    }
    return list;
}

QVariantMap Cells::health() const
{
    QVariantMap map;
    for (const auto &[id, cell] : m_cells) {
        if (cell.watch)
            map[id] = cell.watch->health().toVariantMap();
    }
    return map;
}

bool Cells::isProduction() const
{
    const auto cell = m_cells.find(m_current);
    return cell != m_cells.end() && cell->second.profile.isProduction;
}

double Cells::unlockedUntil() const
{
    return m_unlockedUntil.isValid() ? double(m_unlockedUntil.toMSecsSinceEpoch()) : 0;
}

} // namespace laneway
