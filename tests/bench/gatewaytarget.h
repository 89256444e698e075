#pragma once

#include "lanewaydtarget.h"
#include "support/scratchdirectory.h"

namespace laneway::bench {

/// A broker behind a gateway. The cluster has every limit, set too high to be reached, so each
/// request is checked and metered as usual.
class GatewayTarget : public LanewaydTarget
{
public:
    explicit GatewayTarget(const Options &broker);

    QCoro::Task<Result<>> open(Shape shape) override;

private:
    const std::string m_connectionString;
    test::ScratchDirectory m_directory;
    LanewaydTarget m_gateway;
};

} // namespace laneway::bench
