#pragma once

#include "demo/outbox.h"

#include <random>
#include <set>

namespace laneway::demo {

/// Their prefix keeps the demo away from the user's own queues.
namespace queues {
inline constexpr std::string_view orders = "demo.orders";
inline constexpr std::string_view payments = "demo.payments";
inline constexpr std::string_view shipments = "demo.shipments";
inline constexpr std::string_view stock = "demo.stock";
inline constexpr std::string_view emails = "demo.emails";
inline constexpr std::string_view sales = "demo.sales";
inline constexpr std::string_view revenue = "demo.revenue";
} // namespace queues

/// A popped message. Anyone may push to the demo's queues, so its payload can be anything.
struct Delivery {
    std::string_view group;
    std::string_view partition;
    std::string_view partitionId;
    std::string_view transactionId;
    JsonValue payload;
};

struct Outcome {
    enum class Kind { Done, Failed, Rejected, Crashed };

    Kind kind = Kind::Done;
    std::string error;
};

/// What the shop's customers and services do. It sends nothing itself: it fills the outbox.
class Trade
{
public:
    explicit Trade(Outbox &outbox);

    void placeOrders(int count);
    /// Fills a cart, and sets a timer to remind its owner.
    void abandonCarts(int count);
    /// The order that crashes fulfilment. It always has one id, so the broker takes it again only
    /// when the dedup window has passed.
    void placePoisonOrder();
    /// A stock movement that fails until its partition is held.
    void miscountStock();
    void publishSettings();

    /// Mishaps are more common while the shop makes up a past.
    void setBadDay(bool isBad) { m_isBadDay = isBad; }
    /// The broker has stopped retrying this message, so whatever made it fail is over.
    void recover(std::string_view transactionId);

    Outcome bill(const Delivery &order);
    Outcome fulfil(const Delivery &order);
    Outcome charge(const Delivery &payment);
    Outcome printLabel(const Delivery &shipment);
    Outcome syncStock(const Delivery &movement);
    Outcome sendEmail(const Delivery &email);

private:
    int between(int lowest, int highest);
    bool hasMishap(int perThousand);
    int pickCustomer();
    void placeOrder(std::int64_t number, int customer, int firstQuantity);
    /// Makes the message fail until recover().
    void doom(const std::string &transactionId);
    [[nodiscard]] bool isDoomed(const Delivery &delivery) const;
    /// Traces a sample of the orders, and returns the outcome.
    Outcome traced(const Delivery &delivery, std::string_view done, Outcome outcome = {});

    Outbox &m_outbox;
    std::mt19937 m_random;
    std::int64_t m_nextNumber;
    std::set<std::string, std::less<>> m_doomed;
    bool m_isBadDay = false;
};

} // namespace laneway::demo
