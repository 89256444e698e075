#pragma once

#include "client/endpoint.h"

#include <QCoroTask>

#include <memory>

namespace laneway {

/// Runs a small shop against a broker, through its public HTTP API, so that there is something
/// to look at. It works on the event loop of the thread that made it.
class Demo
{
public:
    explicit Demo(Endpoint broker);
    /// Only after finish(), if it has ever run.
    ~Demo();

    /// Any thread may call these two. The traffic follows within a moment.
    [[nodiscard]] bool isRunning() const;
    void setRunning(bool isOn);

    /// Stops for good, once its workers have acked what they hold.
    QCoro::Task<> finish();

private:
    struct Private;
    std::unique_ptr<Private> d;
};

} // namespace laneway
