#include "laneway/consumer.h"

#include "access.h"
#include "model/text.h"
#include "workers.h"

namespace laneway::client {

using namespace detail;

namespace {

struct Handling {
    Client client;
    Consumer::Handler handler;
    ErrorHandler onError;

    /// One ack at the end completes all that was handled.
    void operator()(std::span<const Message> messages, const Workers::MayGoOn &mayGoOn) const
    {
        const Message *handled = nullptr;
        for (const Message &message : messages) {
            if (!message.place->isOpen() || !mayGoOn())
                break;
            handle(message);
            handled = &message;
        }
        if (handled != nullptr && handled->place->isOpen())
            client.ack(*handled);
    }

    void handle(const Message &message) const
    {
        try {
            handler(message);
        } catch (...) {
            const std::string reason = caughtText();
            report(onError, Error(Error::Kind::Callback,
                                  "the handler threw on " + clipped(message.transactionId, 100)
                                      + " in " + message.queue + ": " + reason));
            if (message.place->isOpen())
                client.fail(message, reason);
        }
    }
};

} // namespace

Consumer::Consumer(const Client &client, const Subscription &subscription, Handler handler,
                   const ConsumerOptions &options)
{
    require(handler != nullptr, "a consumer needs a handler");
    m_workers = std::make_unique<Workers>(client, subscription, options.onError,
                                          Handling{client, std::move(handler), options.onError});
    m_workers->setCount(options.workers);
}

Consumer::~Consumer()
{
    // Running handlers may still call this consumer.
    m_workers->stop();
}

void Consumer::setWorkers(int count)
{
    m_workers->setCount(count);
}

int Consumer::workers() const
{
    return m_workers->count();
}

void Consumer::stop()
{
    m_workers->stop();
}

void Consumer::wait()
{
    m_workers->wait();
}

} // namespace laneway::client
