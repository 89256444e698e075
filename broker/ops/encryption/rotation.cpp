#include "ops/encryption/rotation.h"

#include "store/keyring.h"

#include <QLoggingCategory>

namespace laneway {
namespace {

Q_LOGGING_CATEGORY(logRotation, "laneway.encryption", QtInfoMsg)

using namespace std::chrono_literals;

constexpr int stepRows = 200;
constexpr int stepBytes = 2 << 20;
constexpr std::size_t mostDamaged = 1000;

} // namespace

KeyRotation::KeyRotation(OpsContext &context) : m_context(context)
{
    m_context.background.add(keepRotating());
}

QCoro::Task<> KeyRotation::keepRotating()
{
    bool wasBusy = false;
    while (!m_context.background.isStopping()) {
        const Instant began = now();
        const Result<bool> found = co_await step();
        if (found && std::exchange(wasBusy, *found) != *found) {
            qCInfo(logRotation) << (*found ? "Encrypting stored data with the current key"
                                           : "Nothing more is to be encrypted again for now");
        }
        if (!found && found.error().kind == Error::Kind::Internal)
            qCWarning(logRotation) << "Keys cannot be rotated:" << found.error().message.c_str();
        // Resting as long as it worked leaves the database to the message path half the time.
        const std::chrono::milliseconds rest =
            found && *found ? std::chrono::ceil<std::chrono::milliseconds>(now() - began) + 5ms
                            : 2s;
        if (!m_context.background.isStopping())
            co_await m_context.alarms.sleep(rest);
    }
}

QCoro::Task<Result<bool>> KeyRotation::step()
{
    const std::shared_ptr<const KeyRing> ring = KeyRing::installed();
    const Uuid broker = m_context.engine.brokerId();
    const Result<Rows> reported = co_await m_context.pool.query(
        "SELECT laneway.report_keys($1, $2, $3)", broker, ring->ids(), ring->canEncrypt());
    if (!reported)
        co_return reported.error();
    if (!ring->canEncrypt() || ring->ids().size() == 1 || m_damaged.size() >= mostDamaged)
        co_return false;

    std::vector<Bytes> passed;
    passed.reserve(m_damaged.size());
    for (const std::string &header : m_damaged)
        passed.push_back({header});
    const Result<Rows> rows =
        co_await m_context.pool.query("SELECT * FROM laneway.bodies_to_rotate($1, $2, $3, $4)",
                                      broker, passed, stepRows, stepBytes);
    if (!rows)
        co_return rows.error();
    if (rows->empty())
        co_return false;

    Records renewed;
    for (const Rows::Row row : *rows) {
        const Result<std::string> plain = ring->decrypt(row["body"].text());
        if (!plain) {
            qCWarning(logRotation).noquote()
                << "A row of" << std::string(row["home"].text()).c_str()
                << "keeps its old key:" << plain.error().message.c_str();
            m_damaged.emplace_back(row["header"].text());
            continue;
        }
        const Result<std::string> body = ring->encrypt(*plain);
        if (!body)
            co_return body.error();
        renewed.add(row["home"].text(), row["owner_id"].integer(), row["id"].integer(),
                    Bytes{row["header"].text()}, Bytes{*body});
    }
    const Result<Rows> replaced =
        co_await m_context.pool.query("SELECT laneway.replace_bodies($1)", renewed);
    if (!replaced)
        co_return replaced.error();
    co_return true;
}

} // namespace laneway
