#pragma once

#include "engine/pop/waitroom.h"
#include "ops/ops.h"

#include <map>
#include <mutex>

namespace laneway {

/// Drives the survey of the cell, which sql/functions/survey_step.sql schedules and shares out
/// among brokers. Any thread may call its members.
class Survey
{
public:
    explicit Survey(OpsContext &context);

    /// Says that someone is reading figures, which keeps them fresh for the next few seconds. After
    /// a time with no reader, it waits a moment for new ones.
    QCoro::Task<Done> look();

    /// A tenant's latest summary, kept for when the database is away.
    void remember(const Uuid &tenant, std::string figuresJson);
    [[nodiscard]] std::optional<std::string> recall(const Uuid &tenant) const;

private:
    QCoro::Task<> keepSurveying();
    QCoro::Task<Done> lookHere();

    OpsContext &m_context;
    Waiter m_rest;
    Instant m_watchedUntil;
    /// Until when readers wait for the first step since they came.
    Instant m_freshBy;
    std::vector<std::shared_ptr<Waiter>> m_readers;

    mutable std::mutex m_mutex;
    std::map<Uuid, std::string> m_figures;
};

} // namespace laneway
