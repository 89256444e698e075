#include "gateway/directory.h"

#include "http/syntax.h"
#include "model/text.h"

#include <QCryptographicHash>

namespace laneway::gateway {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t longestSlugBytes = 63;

std::string digestOf(std::string_view secret)
{
    return QCryptographicHash::hash(secret, QCryptographicHash::Sha256).toHex().toStdString();
}

std::vector<std::string> textsOf(Field array)
{
    std::vector<std::string> texts;
    for (const Field element : array.elements())
        texts.emplace_back(element.text());
    return texts;
}

PushBlock pushBlockOf(Rows::Row row)
{
    if (row["status"].text() == "push_blocked")
        return PushBlock::Status;
    if (row["over_storage"].boolean())
        return PushBlock::Storage;
    return row["over_monthly"].boolean() ? PushBlock::MonthlyQuota : PushBlock::None;
}

} // namespace

Directory::Directory(const GatewayOptions &options, Pool &database, QObject &home,
                     Background &background)
    : m_database(database),
      m_terms{home, background, options.refreshInterval, options.outageGrace},
      m_clusters(m_terms, std::bind_front(&Directory::readCluster, this)),
      m_keys(m_terms, std::bind_front(&Directory::readKey, this)),
      m_users(m_terms, std::bind_front(&Directory::readUser, this))
{
}

QCoro::Task<> Directory::follow(DatabaseOptions database, Alarms &alarms)
{
    Connection connection(std::move(database));
    connection.onNotify = [this](std::string_view) { forget(); };
    while (!m_terms.background.isStopping()) {
        if (!connection.isOpen()) {
            Result<> step = co_await connection.open();
            if (step)
                step = co_await connection.runScript("LISTEN laneway_gateway");
            // Changes made in between were not heard.
            step ? forget() : connection.close();
            m_terms.isFailing = !step;
        }
        if (!m_terms.background.isStopping())
            co_await alarms.sleep(1s);
    }
}

QCoro::Task<Result<std::shared_ptr<const Cluster>>> Directory::cluster(std::string_view slugOrId)
{
    std::string name;
    if (slugOrId.size() <= longestSlugBytes && isPrintableAscii(slugOrId))
        name = slugOrId;
    std::ranges::transform(name, name.begin(), syntax::lowerCase);
    return m_clusters.find(name, name);
}

QCoro::Task<Result<std::shared_ptr<const ApiKey>>> Directory::key(std::string_view key)
{
    const std::string hash = digestOf(key);
    return m_keys.find(hash, hash);
}

QCoro::Task<Result<std::shared_ptr<const User>>> Directory::user(std::string token)
{
    const std::string hash = digestOf(token);
    Result<std::shared_ptr<const User>> found = co_await m_users.find(hash, std::move(token));
    if (found && *found && (*found)->expiresAt <= std::chrono::system_clock::now())
        found->reset();
    co_return found;
}

QCoro::Task<Result<std::shared_ptr<const Cluster>>> Directory::readCluster(std::string slugOrId)
{
    const Result<Rows> rows = co_await m_database.query(
        R"(SELECT c.*, s.over_storage, s.over_monthly
           FROM laneway_gateway.resolve_cluster($1) c, laneway_gateway.standing(c.id) s)",
        slugOrId);
    if (!rows)
        co_return rows.error();
    if (rows->empty())
        co_return std::shared_ptr<const Cluster>();
    const Rows::Row row = (*rows)[0];
    Cluster cluster{.id = row["id"].uuid(),
                    .slug = std::string(row["slug"].text()),
                    .isSuspended = row["status"].text() == "suspended",
                    .pushBlock = pushBlockOf(row)};
    cluster.cell = {std::string(row["cell_slug"].text()), textsOf(row["urls"]),
                    std::string(row["secret"].text())};
    cluster.plan.code = row["plan_code"].text();
    cluster.plan.features = textsOf(row["features"]);
    for (const NamedLimit &limit : planLimits)
        cluster.plan.*limit.field = row[std::string(limit.name).c_str()].optional(&Field::integer);
    co_return std::make_shared<const Cluster>(std::move(cluster));
}

QCoro::Task<Result<std::shared_ptr<const ApiKey>>> Directory::readKey(std::string hash)
{
    // A key is read only when it is used, so this is also the moment to say so.
    const Result<Rows> rows =
        co_await m_database.query("SELECT k.*, laneway_gateway.touch_keys(ARRAY[k.id]) FROM "
                                  "laneway_gateway.resolve_key($1) k",
                                  hash);
    if (!rows)
        co_return rows.error();
    if (rows->empty())
        co_return std::shared_ptr<const ApiKey>();
    const Rows::Row row = (*rows)[0];
    ApiKey key{std::string(row["name"].text()), row["cluster_id"].uuid()};
    for (const std::string &scope : textsOf(row["scopes"])) {
        key.scopes.produce |= scope == "produce";
        key.scopes.consume |= scope == "consume";
        key.scopes.admin |= scope == "admin";
        key.scopes.read |= scope == "read";
    }
    co_return std::make_shared<const ApiKey>(std::move(key));
}

QCoro::Task<Result<std::shared_ptr<const User>>> Directory::readUser(std::string token)
{
    if (m_accounts == nullptr)
        co_return std::shared_ptr<const User>();
    Result<User> user = co_await m_accounts->findUser(std::move(token));
    if (user)
        co_return std::make_shared<const User>(std::move(*user));
    if (user.error().kind == Error::Kind::NotFound)
        co_return std::shared_ptr<const User>();
    co_return user.error();
}

} // namespace laneway::gateway
