#pragma once

#include "laneway/client.h"

#include <future>

namespace laneway::client {

struct ProducerOptions {
    /// The most that is held unconfirmed. A larger message is taken when the buffer is empty.
    std::size_t bufferBytes = std::size_t(32) << 20;
    /// How long send() waits for room before it throws.
    Duration waitForRoom{60'000};
    /// Must not call the producer.
    ErrorHandler onError{};
};

/// Pushes messages in batches from a thread of its own. Any thread may use it.
///
/// A partition's messages are stored in the order sent, and once each however often a request has
/// to be repeated. If it gives up on one that the broker did not refuse, those buffered behind it
/// in its partition fail too, so that they do not overtake it.
class LANEWAY_PUBLIC Producer
{
public:
    explicit Producer(const Client &client, ProducerOptions options = {});
    /// Waits for the buffer to empty.
    ~Producer();

    /// The future gives the receipt or throws the Error. Dropping it neither waits nor cancels.
    std::future<Receipt> send(const NewMessage &message);

    /// Waits for everything sent so far. Throws if any message has failed since the last flush.
    void flush();

private:
    class Buffer;
    std::unique_ptr<Buffer> m_buffer;
};

} // namespace laneway::client
