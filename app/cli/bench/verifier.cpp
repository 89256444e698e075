#include "cli/bench/verifier.h"

namespace laneway::bench {

std::string describe(const Violations &violations)
{
    return std::to_string(violations.lost) + " lost, " + std::to_string(violations.duplicated)
           + " duplicated, " + std::to_string(violations.reordered) + " out of order, "
           + std::to_string(violations.damaged) + " damaged";
}

std::uint64_t Verifier::send(std::uint32_t partition, int count)
{
    std::vector<bool> &isDelivered = m_partitions[partition].isDelivered;
    const std::size_t first = isDelivered.size();
    isDelivered.resize(first + std::size_t(count));
    m_sent += std::uint64_t(count);
    m_violations.lost += std::uint64_t(count);
    return first;
}

bool Verifier::deliver(const Stamp &stamp)
{
    if (stamp.partition >= m_partitions.size()
        || stamp.sequence >= m_partitions[stamp.partition].isDelivered.size()) {
        ++m_violations.damaged;
        return false;
    }

    Partition &partition = m_partitions[stamp.partition];
    if (partition.isDelivered[stamp.sequence]) {
        ++m_violations.duplicated;
        return false;
    }
    partition.isDelivered[stamp.sequence] = true;
    --m_violations.lost;

    if (stamp.sequence < partition.highestDelivered)
        ++m_violations.reordered;
    else
        partition.highestDelivered = stamp.sequence;
    return true;
}

} // namespace laneway::bench
