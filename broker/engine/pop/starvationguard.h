#pragma once

namespace laneway {

/// Lets higher priorities go first without starving the lower ones.
class StarvationGuard
{
public:
    /// Call for each turn, saying whether priority would pass over the one that has waited longest.
    /// True if that one gets the turn all the same.
    bool yields(bool passesOver)
    {
        constexpr int mostInARow = 16;
        const bool isDue = passesOver && m_passedOver >= mostInARow;
        m_passedOver = passesOver && !isDue ? m_passedOver + 1 : 0;
        return isDue;
    }

private:
    int m_passedOver = 0;
};

} // namespace laneway
