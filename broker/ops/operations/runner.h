#pragma once

#include "ops/ops.h"

#include <set>

namespace laneway {

/// Takes the steps of stored operations. Every broker offers to take those of every operation, and
/// the database gives each step to one, so that an operation outlives the broker that started it.
class OperationRunner
{
public:
    explicit OperationRunner(OpsContext &context);

    /// Takes up an operation that has just started. Finishes when that has ended or after
    /// `patience`, while the operation goes on. Any thread may call it.
    QCoro::Task<Done> attend(Uuid id, std::chrono::milliseconds patience);

private:
    /// How long to wait before the next step; nothing once the operation has ended.
    using Rest = std::optional<std::chrono::milliseconds>;

    QCoro::Task<> keepLooking();
    QCoro::Task<Done> attendHere(Uuid id, Instant deadline);
    void takeUp(const Uuid &id);
    QCoro::Task<> drive(Uuid id);
    QCoro::Task<Result<Rest>> takeStep(Uuid id);

    OpsContext &m_context;
    std::set<Uuid> m_driven;
};

} // namespace laneway
