#include "api/state/statefixture.h"

namespace laneway::test {

QByteArray jsonText(const QString &text)
{
    return text.toUtf8().replace('\'', '"');
}

Json json(const QString &text)
{
    const Json parsed = Json::parse(jsonText(text));
    if (parsed.isMissing())
        fail("Not JSON: " + text);
    return parsed;
}

Json StateFixture::op(const QString &name, const QString &key, const QString &more) const
{
    return json('{' + more + '}').with("op", name).with("ns", queue).with("key", key);
}

Json StateFixture::put(const QString &key, const Json &value, const QString &more) const
{
    return op("put", key, more).with("value", value).with("forever", true);
}

Json StateFixture::incr(const QString &key, const Json &delta, const QString &more) const
{
    return op("incr", key, more).with("delta", delta).with("forever", true);
}

Json StateFixture::kv(const ApiClient &broker, const Json &operations)
{
    return broker.postJson("kv", object({{"operations", operations}}))["results"];
}

SqlSession StateFixture::expire(const QString &key) const
{
    // A key-share lock outlasts an update by another session, and holds off only a delete.
    const QString entry = " WHERE namespace = $1 AND key = $2";
    SqlSession session(database.connectionString());
    session.run("BEGIN");
    session.run("SELECT FROM laneway.kv" + entry + " FOR KEY SHARE", {queue, key});
    database.sql("UPDATE laneway.kv SET expires_at = now()" + entry, {queue, key});
    return session;
}

} // namespace laneway::test
