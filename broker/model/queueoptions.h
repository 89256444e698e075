#pragma once

#include "model/ackrule.h"
#include "model/json.h"
#include "model/result.h"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace laneway {

/// A queue's options, under their API names. docs/http-api.md says what each does.
struct QueueOptions {
    int leaseTime = 300;
    int retryLimit = 3;
    bool deadLetterQueue = true;
    bool dlqAfterMaxRetries = true;
    int delayedProcessing = 0;
    int windowBuffer = 0;
    int minPopWaitTime = 0;
    bool retentionEnabled = false;
    int retentionSeconds = 0;
    int completedRetentionSeconds = 0;
    int maxWaitTimeSeconds = 0;
    int dedupWindowSeconds = 3600;
    bool encryptionEnabled = false;
    int priority = 0;
    int retryDelay = 1000;
    int maxSize = 0;
    int ttl = 3600;

    // Laneway's own, which change only when a request names them.
    enum class OnExhausted { DeadLetter, Hold };
    int retryBackoffMs = 0;
    double retryBackoffMultiplier = 2;
    int retryBackoffMaxMs = 3'600'000;
    int maxDeliveries = 0;
    OnExhausted onExhausted = OnExhausted::DeadLetter;
    bool deadLetterExpired = false;
    bool dedupByContent = false;
    int deadLetterRetentionSeconds = 0;
    int traceRetentionSeconds = 0;
    int shovelIntervalSeconds = 0;
    int shovelRatePerSecond = 100;
    int shovelMaxRedrives = 3;

    /// Those of a queue that a push or pop creates.
    static QueueOptions implicit() { return {.leaseTime = 60}; }

    /// Reads what toJson() wrote. An option that is not there has its default.
    static QueueOptions fromJson(std::string_view json);
    [[nodiscard]] std::string toJson() const;

    [[nodiscard]] RetryPolicy retryPolicy() const;

    /// A sentence for each option that is set but cannot do what it seems to.
    [[nodiscard]] std::vector<std::string> warnings() const;

    bool operator==(const QueueOptions &) const = default;
};

/// What a configure request asks for.
struct QueueChange {
    std::string queue;
    /// A label that is not set stays as it is.
    std::optional<std::string> namespaceLabel;
    std::optional<std::string> taskLabel;
    /// A JSON object of the options to store. Unless it merges, a request resets those of Queen's
    /// options that it omits.
    std::string optionsJson;
    /// A sentence for each key that was not understood.
    std::vector<std::string> warnings;

    static Result<QueueChange> parse(JsonValue body);
};

} // namespace laneway
