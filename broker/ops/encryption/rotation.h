#pragma once

#include "ops/ops.h"

namespace laneway {

/// Tells the cell which keys this broker has, and encrypts with the current key whatever is stored
/// under an old one. sql/functions/encryption.sql decides when, and which broker does it.
class KeyRotation
{
public:
    explicit KeyRotation(OpsContext &context);

private:
    QCoro::Task<> keepRotating();
    /// Returns whether it found anything to do.
    QCoro::Task<Result<bool>> step();

    OpsContext &m_context;
    /// The headers of bodies that cannot be decrypted, which later steps pass over.
    std::vector<std::string> m_damaged;
};

} // namespace laneway
