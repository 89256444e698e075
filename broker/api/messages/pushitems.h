#pragma once

#include "api/input.h"
#include "api/messages/envelopeinput.h"
#include "engine/requests.h"

#include <list>
#include <map>

namespace laneway {

/// The push items of one request, gathered by partition. It points into the request's body.
class PushItems
{
public:
    /// The push route and transactions read an item a little differently.
    enum class Dialect { Push, Transaction };

    struct Item {
        std::string_view queue;
        Message message;
        IdHash hash;
        /// Its partition's place among those that encode() returns.
        std::size_t push = 0;
        /// The earlier item of this request that has the same partition and transaction id.
        std::optional<std::size_t> repeats;
        /// Null if it has none.
        const EnvelopeInput *envelope = nullptr;
        bool hasMintedId = false;
    };

    explicit PushItems(Dialect dialect, std::string_view producerSub = {})
        : m_dialect(dialect), m_producerSub(producerSub)
    {
    }

    /// Adds the item, unless `fields` refuses it.
    void read(Fields &fields);

    [[nodiscard]] const std::vector<Item> &items() const { return m_items; }
    /// Gives the items that came without a transaction id one made from their payload, where their
    /// queue asks for that. Call it after the last item and before encode().
    QCoro::Task<Result<>> applyContentIds(const Call &call);
    /// Call it once, after the last item.
    [[nodiscard]] std::vector<PartitionPush> encode();
    /// The queue and partition of one of those.
    [[nodiscard]] std::pair<std::string_view, std::string_view> address(std::size_t push) const;

private:
    struct Partition {
        std::string_view queue;
        std::string_view name;
        std::vector<std::size_t> items;
    };

    std::size_t partitionIndex(std::string_view queue, std::string_view name);
    void markRepeats(const Partition &partition);

    Dialect m_dialect;
    std::string_view m_producerSub;
    std::vector<Item> m_items;
    std::vector<Partition> m_partitions;
    std::map<std::pair<std::string_view, std::string_view>, std::size_t> m_indexes;
    /// The text of the transaction ids that were minted.
    std::list<Uuid::Text> m_minted;
    std::list<std::string> m_contentIds;
    std::list<EnvelopeInput> m_envelopes;
};

} // namespace laneway
