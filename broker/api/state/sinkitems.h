#pragma once

#include "api/input.h"
#include "engine/requests.h"

#include <map>
#include <set>

namespace laneway {

/// The `push_items` of a stream cycle, gathered by partition. It points into the request's body.
class SinkItems
{
public:
    explicit SinkItems(std::string_view producerSub) : m_producerSub(producerSub) {}

    /// Adds the item, unless it has no queue, repeats an earlier one or `fields` refuses it.
    void read(Fields &fields);

    /// One push for each partition, in the order they were first named. Call it once.
    [[nodiscard]] std::vector<PartitionPush> encode();

private:
    struct Partition {
        std::string_view queue;
        std::string_view name;
        SegmentWriter writer;
        std::set<std::string> transactionIds;
    };

    std::string_view m_producerSub;
    std::vector<Partition> m_partitions;
    std::map<std::pair<std::string_view, std::string_view>, std::size_t> m_indexes;
};

} // namespace laneway
