// Adds up each city's sales by the hour in which they were made. Usage: revenue_stream [URL]

#include <laneway/stream.h>

#include <iostream>

using namespace laneway::client;
using namespace std::chrono_literals;

int main(int argc, char **argv)
try {
    const Client client(argc > 1 ? argv[1] : "http://localhost:6632");

    const Pipeline hourly =
        Stream::from("example.sales")
            .keyBy("city")
            .tumbling(1h, {.eventTime = "at", .allowedLateness = 5min})
            .aggregate({Measure::count("sales"), Measure::sum("revenue", "total")})
            .map([](const Record &hour) {
                return hour.value.with({"city", hour.key});
            })
            .to("example.revenue");
    const StreamRunner runner(client, hourly, {.name = "example.hourly"});

    // Each run has a shop, and so a partition, of its own. Its last sale closes the hour before.
    const std::string shop = "shop-" + std::to_string(std::time(nullptr));
    for (const char *sale : {R"({"city": "Oslo", "total": 30, "at": "2027-01-05T09:10:00Z"})",
                             R"({"city": "Oslo", "total": 12, "at": "2027-01-05T09:50:00Z"})",
                             R"({"city": "Oslo", "total": 99, "at": "2027-01-05T10:20:00Z"})"}) {
        client.push({.queue = "example.sales", .partition = shop, .payload = Json::parse(sale)});
    }

    for (const Message &result : client.pop({.queue = "example.revenue", .wait = 30s})) {
        std::cout << result.payload.text() << '\n';
        client.ack(result);
    }
} catch (const Error &error) {
    std::cerr << error.what() << '\n';
    return 1;
}
