// Pushes six orders, and handles them with two workers. Usage: produce_consume [URL]

#include <laneway/consumer.h>
#include <laneway/producer.h>

#include <iostream>
#include <semaphore>

using namespace laneway::client;

int main(int argc, char **argv)
try {
    constexpr int orders = 6;
    const Client client(argc > 1 ? argv[1] : "http://localhost:6632");

    Producer producer(client);
    for (int order = 1; order <= orders; ++order) {
        producer.send({.queue = "example.orders",
                       .partition = "customer-" + std::to_string(order % 2),
                       .payload = Json::object({{"order", order}})});
    }
    producer.flush();

    std::counting_semaphore<> handled(0);
    const auto mail = [&handled](const Message &message) {
        std::cout << (message.partition + ": " + message.payload.text() + '\n');
        handled.release();
    };
    Consumer consumer(client, {.queue = "example.orders", .group = "mailer"}, mail, {.workers = 2});
    for (int order = 1; order <= orders; ++order)
        handled.acquire();
    consumer.stop();
} catch (const Error &error) {
    std::cerr << error.what() << '\n';
    return 1;
}
