#pragma once

#include <functional>
#include <string_view>

namespace laneway {

struct OpsContext;

/// Demo traffic that the broker's host runs, as a client like any other. Any thread may call both.
struct DemoControl {
    std::function<bool()> isRunning;
    std::function<void(bool)> setRunning;
};

/// Lets operators start and stop the demo, where the host offers one.
class DemoSwitch
{
public:
    explicit DemoSwitch(OpsContext & /*context*/) {}

    /// Only before requests are served. Any thread may call the other members.
    void offer(DemoControl control) { m_control = std::move(control); }

    [[nodiscard]] bool isOffered() const { return bool(m_control.setRunning); }
    /// Only if it is offered.
    void setRunning(bool isOn) const { m_control.setRunning(isOn); }

    [[nodiscard]] std::string_view state() const
    {
        if (!isOffered())
            return "unavailable";
        return m_control.isRunning() ? "running" : "off";
    }

private:
    DemoControl m_control;
};

} // namespace laneway
