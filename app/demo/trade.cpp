#include "demo/trade.h"

#include "model/jsonwriter.h"

#include <array>

namespace laneway::demo {
namespace {

using namespace std::chrono_literals;
using enum Outcome::Kind;
using std::to_string;

struct Product {
    const char *sku;
    const char *name;
    int cents;
};

struct Town {
    const char *name;
    const char *postcode;
    const char *country;
    const char *region;
};

constexpr auto products = std::to_array<Product>({
    {"KET-210", "Gooseneck kettle", 4900},
    {"GRI-044", "Hand grinder", 7450},
    {"BEA-250", "Yirgacheffe beans, 250 g", 1190},
    {"BEA-900", "House blend, 1 kg", 2800},
    {"FIL-100", "Paper filters", 450},
    {"MUG-012", "Stoneware mug", 1600},
    {"SCA-330", "Brewing scale", 3990},
    {"PRE-008", "French press", 3250},
});
constexpr auto towns = std::to_array<Town>({
    {"Lyon", "69002", "FR", "eu"},
    {"Köln", "50667", "DE", "eu"},
    {"Torino", "10121", "IT", "eu"},
    {"Leeds", "LS1 4DY", "GB", "uk"},
    {"Portland", "97205", "US", "us"},
    {"Utrecht", "3511 CE", "NL", "eu"},
    {"Austin", "78701", "US", "us"},
});
constexpr std::array firstNames{"Ada",   "Bruno", "Chloé", "Dev",  "Elif", "Farid",
                                "Greta", "Hana",  "Ivan",  "Jun",  "Kofi", "Lena",
                                "Mateo", "Noor",  "Oskar", "Priya"};
constexpr std::array lastNames{"Okafor", "Lindqvist", "Moreau",  "Tanaka", "Rossi",
                               "Novak",  "Haddad",    "Müller",  "Silva",  "Byrne",
                               "Kaya",   "Mehta",     "de Vries"};

constexpr int firstCustomer = 1001;
constexpr int customerCount = 300;
constexpr int poisonCustomer = 1042;
constexpr std::int64_t poisonOrder = 1'004'471;
constexpr int tracedOneIn = 40;
/// Bounds the memory for messages that are purged or skipped before they fail.
constexpr std::size_t mostDoomed = 10'000;

Timestamp now()
{
    return std::chrono::floor<Timestamp::duration>(std::chrono::system_clock::now());
}

std::string partitionOf(int customer)
{
    return "customer-" + to_string(customer);
}

std::string nameOf(int customer)
{
    return std::string(firstNames[customer % firstNames.size()]) + ' '
           + lastNames[customer % lastNames.size()];
}

std::string addressOf(std::string_view partition)
{
    return std::string(partition) + "@example.com";
}

std::int64_t numberOf(const Delivery &delivery)
{
    return delivery.payload["orderId"].toInteger().value_or(0);
}

/// The payload of a message that follows from an order.
JsonWriter about(const Delivery &delivery)
{
    JsonWriter json;
    json.beginObject().field("orderId", numberOf(delivery));
    return json;
}

} // namespace

// Numbers start from the clock, so that a restart does not repeat the last run's ids.
Trade::Trade(Outbox &outbox)
    : m_outbox(outbox),
      m_random(std::random_device()()),
      m_nextNumber(2'000'000 + now().time_since_epoch() / 50ms % 7'000'000)
{
}

int Trade::between(int lowest, int highest)
{
    return std::uniform_int_distribution(lowest, highest)(m_random);
}

bool Trade::hasMishap(int perThousand)
{
    return between(1, 1000) <= perThousand * (m_isBadDay ? 10 : 1);
}

/// Low numbers are the regulars.
int Trade::pickCustomer()
{
    return firstCustomer + std::min(between(0, customerCount - 1), between(0, 2 * customerCount));
}

void Trade::doom(const std::string &transactionId)
{
    if (m_doomed.size() < mostDoomed)
        m_doomed.insert(transactionId);
}

bool Trade::isDoomed(const Delivery &delivery) const
{
    return m_doomed.contains(delivery.transactionId);
}

void Trade::recover(std::string_view transactionId)
{
    m_doomed.erase(std::string(transactionId));
}

void Trade::placeOrder(std::int64_t number, int customer, int firstQuantity)
{
    const Town &town = towns[customer % towns.size()];
    JsonWriter json;
    json.beginObject().field("orderId", number).field("customer", nameOf(customer));
    json.key("items").beginArray();
    int total = 0;
    const int first = between(0, products.size() - 1);
    for (int line = 0, lines = between(1, 3); line < lines; ++line) {
        const Product &product = products[(first + 3 * line) % products.size()];
        const int quantity = line == 0 ? firstQuantity : 1;
        total += quantity * product.cents;
        json.beginObject()
            .field("sku", product.sku)
            .field("name", product.name)
            .field("quantity", quantity)
            .field("priceCents", product.cents)
            .endObject();
    }
    json.endArray().field("totalCents", total).field("currency", "EUR");
    json.key("shipTo")
        .beginObject()
        .field("city", town.name)
        .field("postcode", hasMishap(3) ? "" : town.postcode)
        .field("country", town.country)
        .endObject();
    json.field("placedAt", formatTime(now(), Fraction::Millis));
    m_outbox.push({queues::orders, partitionOf(customer), "order-" + to_string(number),
                   json.endObject().take(), town.region});
}

void Trade::placeOrders(int count)
{
    for (int i = 0; i < count; ++i)
        placeOrder(m_nextNumber++, pickCustomer(), between(1, 3));
}

void Trade::placePoisonOrder()
{
    placeOrder(poisonOrder, poisonCustomer, 0);
}

void Trade::abandonCarts(int count)
{
    for (int i = 0; i < count; ++i) {
        const std::string customer = partitionOf(pickCustomer());
        const Product &product = products[between(0, products.size() - 1)];
        JsonWriter cart;
        cart.beginObject().field("sku", product.sku).field("name", product.name);
        m_outbox.put("demo.carts", customer, cart.field("quantity", 1).endObject().take(), 30min);

        JsonWriter email;
        email.beginObject().field("template", "cart-reminder").field("to", addressOf(customer));
        m_outbox.schedule("cart/" + customer,
                          {queues::emails, customer, "reminder-" + to_string(m_nextNumber++),
                           email.field("product", product.name).endObject().take()},
                          std::chrono::seconds(between(30, 1800)));
    }
}

void Trade::miscountStock()
{
    const std::string id = "recount-" + to_string(m_nextNumber++);
    doom(id);
    JsonWriter json;
    json.beginObject().field("sku", products[0].sku).field("change", -140);
    m_outbox.push(
        {queues::stock, products[0].sku, id, json.field("reason", "recount").endObject().take()});
}

void Trade::publishSettings()
{
    m_outbox.put("demo.settings", "checkout",
                 R"({"freeShippingFromCents":5000,"methods":["card","invoice"]})", 24h);
    m_outbox.put("demo.settings", "features/gift-wrap", "true", 24h);
}

Outcome Trade::traced(const Delivery &delivery, std::string_view done, Outcome outcome)
{
    if (const std::int64_t number = numberOf(delivery); number > 0 && number % tracedOneIn == 0) {
        const bool isDone = outcome.kind == Done;
        m_outbox.trace({delivery.partitionId, delivery.transactionId, delivery.group,
                        "order-" + to_string(number), isDone ? "info" : "error",
                        isDone ? done : std::string_view(outcome.error)});
    }
    return outcome;
}

Outcome Trade::bill(const Delivery &order)
{
    const std::string id = "payment-" + to_string(numberOf(order));
    if (hasMishap(12))
        doom(id);
    JsonWriter json = about(order);
    json.field("amountCents", order.payload["totalCents"].toInteger())
        .field("currency", "EUR")
        .field("country", order.payload["shipTo"]["country"].text());
    json.key("card")
        .beginObject()
        .field("last4", to_string(between(1000, 9999)))
        .field("expired", hasMishap(4))
        .endObject();
    m_outbox.push({queues::payments, std::string(order.partition), id, json.endObject().take()});
    return traced(order, "Invoice written");
}

Outcome Trade::fulfil(const Delivery &order)
{
    for (const JsonValue item : order.payload["items"]) {
        if (item["quantity"].toInteger() == 0)
            return {Crashed};
    }
    const std::string number = to_string(numberOf(order));
    for (const JsonValue item : order.payload["items"]) {
        const auto product = std::ranges::find(products, item["sku"].text(), &Product::sku);
        if (product == products.end())
            return {Rejected, "Order " + number + " names a product that is not for sale"};
        const int quantity = int(item["quantity"].toInteger().value_or(1) % 1000);
        JsonWriter json = about(order);
        json.field("sku", product->sku).field("change", -quantity);
        m_outbox.push({queues::stock, product->sku, "pick-" + number, json.endObject().take()});
    }

    const JsonValue shipTo = order.payload["shipTo"];
    JsonWriter json = about(order);
    json.field("name", order.payload["customer"].text())
        .field("city", shipTo["city"].text())
        .field("postcode", shipTo["postcode"].text())
        .field("country", shipTo["country"].text());
    m_outbox.push({queues::shipments, std::string(order.partition), "shipment-" + number,
                   json.endObject().take()});
    return traced(order, "Picked and packed");
}

Outcome Trade::charge(const Delivery &payment)
{
    const std::string number = to_string(numberOf(payment));
    if (payment.payload["card"]["expired"].toBool() == true)
        return traced(payment, {}, {Rejected, "Card declined for order " + number + ": expired"});
    if (isDoomed(payment)) {
        return traced(payment, {},
                      {Failed, "Payment gateway timed out after " + to_string(between(5000, 5090))
                                   + " ms (order " + number + ')'});
    }

    const std::string receipt = "receipt-" + number;
    if (hasMishap(2))
        doom(receipt);
    JsonWriter email = about(payment);
    email.field("template", "receipt").field("to", addressOf(payment.partition));
    m_outbox.push(
        {queues::emails, std::string(payment.partition), receipt, email.endObject().take()});

    const auto town = std::ranges::find(towns, payment.payload["country"].text(), &Town::country);
    if (town != towns.end()) {
        JsonWriter sale = about(payment);
        sale.field("amountCents", payment.payload["amountCents"].toInteger());
        m_outbox.push({queues::sales, town->region, "sale-" + number, sale.endObject().take()});
    }
    const std::string day = formatTime(now(), Fraction::Millis).substr(0, 10);
    m_outbox.increment("demo.counters", "payments/" + day, 1, 48h);
    return traced(payment, "Card charged");
}

Outcome Trade::printLabel(const Delivery &shipment)
{
    if (shipment.payload["postcode"].text().empty()) {
        return traced(shipment, {},
                      {Rejected, "ValidationError: the address of order "
                                     + to_string(numberOf(shipment)) + " has no postcode"});
    }
    return traced(shipment, "Label printed");
}

Outcome Trade::syncStock(const Delivery &movement)
{
    if (isDoomed(movement))
        return {Failed, "Stock of " + std::string(movement.partition) + " would fall below zero"};
    return {};
}

Outcome Trade::sendEmail(const Delivery &email)
{
    if (isDoomed(email)) {
        return traced(email, {},
                      {Failed, "SMTP 451 from 192.0.2." + to_string(between(10, 14))
                                   + ": too many connections, try again later"});
    }
    return traced(email, "Email sent");
}

} // namespace laneway::demo
