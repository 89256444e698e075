#pragma once

#include "engine/context.h"

namespace laneway {

/// Takes what the meters have counted to the database: traffic and workers each second that has
/// any, and a sample of the broker itself less often.
class Recorder
{
public:
    explicit Recorder(Context &context) : m_context(context) {}

    void start() { m_context.background.add(keepRecording()); }

private:
    QCoro::Task<> keepRecording();
    QCoro::Task<> recordTraffic();
    QCoro::Task<> recordSample();
    void report(const Result<Rows> &result);

    Context &m_context;
    /// As they were at the last sample.
    Instant m_sampledAt;
    Counts m_totals;
    ProcessUsage m_usage;
    std::string m_lastFailure;
};

} // namespace laneway
