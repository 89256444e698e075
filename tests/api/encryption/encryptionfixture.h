#pragma once

#include "api/ops/letterfixture.h"

namespace laneway::test {

/// A cell whose brokers start with `firstKey`.
class EncryptionFixture : public LetterFixture
{
protected:
    const QString firstKey = QString("a1").repeated(32);
    const QString secondKey = QString("b2").repeated(32);
    /// The first four bytes of each key's HMAC-SHA-256 of "laneway key id".
    const QString firstId = "d1611732";
    const QString secondId = "b4bfbbdb";

    [[nodiscard]] Environment withKeys(const QString &current, const QString &old = {}) const
    {
        Environment settings = CellFixture::environment();
        settings.insert("LANEWAY_ENCRYPTION_KEY", current);
        settings.insert("LANEWAY_OLD_ENCRYPTION_KEYS", old);
        return settings;
    }
    [[nodiscard]] Environment environment() const override { return withKeys(firstKey); }

    void flag(const Json &options = object()) const
    {
        a.configure(queue, options.with("encryptionEnabled", true));
    }
    void setMaintenance(bool isOn) const
    {
        a.postJson("system/maintenance", object({{"enabled", isOn}}));
    }

    /// The operations that schedule one timer, whose key is also its transaction id.
    [[nodiscard]] Json timers(const QString &key, const Json &payload, int delayMs) const
    {
        return array({object({{"op", "schedule"},
                              {"queue", queue},
                              {"timerKey", key},
                              {"txn", key},
                              {"partition", "p"},
                              {"delayMs", delayMs},
                              {"payload", payload.dump().toBase64().constData()}})});
    }

    /// Waits for the next message of the group `g`.
    [[nodiscard]] Popped next(const ApiClient &broker, const QString &more = {}) const
    {
        return broker.pop(queue, as("g", "batch=1&wait=true&timeout=15000&" + more));
    }
};

} // namespace laneway::test
