#include "peers.h"
#include "peerserver.h"

#include <QCoreApplication>
#include <QThreadPool>

#include <nats/nats.h>

#include <atomic>
#include <deque>

namespace laneway::bench {
namespace {

template <typename T>
using Owned = std::unique_ptr<T, void (*)(T *)>;

Result<> checked(natsStatus status, const char *action)
{
    if (status == NATS_OK)
        return Done{};
    return Error::internal(std::string("NATS: ") + action + ": " + natsStatus_GetText(status));
}

/// The client only blocks, so `co_await` makes its call on a thread of the pool.
struct BlockingCall {
    QThreadPool &pool;
    std::function<Result<>()> call;
    Result<> result = Done{};

    [[nodiscard]] bool await_ready() const { return false; }
    void await_suspend(std::coroutine_handle<> waiter)
    {
        pool.start([this, waiter] {
            result = call();
            QMetaObject::invokeMethod(
                qApp, [waiter] { waiter.resume(); }, Qt::QueuedConnection);
        });
    }
    [[nodiscard]] Result<> await_resume() const { return result; }
};

struct NatsConnection {
    Result<> open(std::uint16_t port)
    {
        natsOptions *options = nullptr;
        natsConnection *opened = nullptr;
        natsOptions_Create(&options);
        natsOptions_SetURL(options, ("nats://127.0.0.1:" + std::to_string(port)).c_str());
        // Its writer otherwise waits a millisecond for more, which suits only batches.
        natsOptions_SetSendAsap(options, sendsAtOnce);
        natsStatus status = natsConnection_Connect(&opened, options);
        natsOptions_Destroy(options);
        connection.reset(opened);

        jsOptions streamOptions;
        jsOptions_Init(&streamOptions);
        streamOptions.Wait = peerPatience.count();
        streamOptions.PublishAsync.ErrHandlerClosure = this;
        streamOptions.PublishAsync.ErrHandler = [](jsCtx *, jsPubAckErr *, void *self) {
            static_cast<NatsConnection *>(self)->hasRefusal = true;
        };
        jsCtx *made = nullptr;
        if (status == NATS_OK)
            status = natsConnection_JetStream(&made, opened, &streamOptions);
        context.reset(made);
        return checked(status, "connecting");
    }

    bool sendsAtOnce = true;
    std::atomic<bool> hasRefusal = false;
    Owned<natsConnection> connection{nullptr, natsConnection_Destroy};
    Owned<jsCtx> context{nullptr, jsCtx_Destroy};
    Owned<natsSubscription> subscription{nullptr, natsSubscription_Destroy};
    /// Acking it acks all before it.
    Owned<natsMsg> lastMessage{nullptr, natsMsg_Destroy};
};

class NatsTarget : public Target
{
public:
    QCoro::Task<Result<>> open(Shape shape) override;
    QCoro::Task<Result<>> push(int producer, Stamp first) override
    {
        return offThread([=, this] { return publish(m_producers[std::size_t(producer)], first); });
    }
    QCoro::Task<Result<>> pop(int consumer, std::vector<Stamp> &stamps) override
    {
        return offThread(
            [=, this, &stamps] { return receive(m_consumers[std::size_t(consumer)], stamps); });
    }
    QCoro::Task<Result<>> ack(int consumer) override
    {
        natsMsg *last = m_consumers[std::size_t(consumer)].lastMessage.get();
        co_return checked(natsMsg_Ack(last, nullptr), "an ack");
    }
    QCoro::Task<Result<>> close() override { co_return Done{}; }
    [[nodiscard]] bool keepsOrder() const override { return true; }
    [[nodiscard]] ServerProcesses processes() const override
    {
        return {.broker = m_server.processId()};
    }

private:
    QCoro::Task<Result<>> offThread(std::function<Result<>()> call)
    {
        BlockingCall blocking{m_threads, std::move(call)};
        co_return co_await blocking;
    }
    Result<> addConsumer(const std::string &stream);
    Result<> publish(NatsConnection &producer, Stamp stamp) const;
    Result<> receive(NatsConnection &consumer, std::vector<Stamp> &stamps) const;

    PeerServer m_server;
    Shape m_shape;
    std::deque<NatsConnection> m_producers;
    std::deque<NatsConnection> m_consumers;
    QThreadPool m_threads;
};

Result<> NatsTarget::addConsumer(const std::string &stream)
{
    NatsConnection &consumer = m_consumers.emplace_back();
    if (Result<> opened = consumer.open(m_server.port()); !opened)
        return opened;
    jsStreamConfig config;
    jsStreamConfig_Init(&config);
    config.Name = stream.c_str();
    config.Storage = js_FileStorage;
    natsStatus status = js_AddStream(nullptr, consumer.context.get(), &config, nullptr, nullptr);

    jsSubOptions options;
    jsSubOptions_Init(&options);
    options.Config.Durable = "bench";
    options.Config.AckPolicy = js_AckAll;
    options.Config.AckWait = std::chrono::nanoseconds(std::chrono::seconds(leaseSeconds)).count();
    options.Config.MaxAckPending = 2 * m_shape.popBatch;
    natsSubscription *subscription = nullptr;
    if (status == NATS_OK)
        status = js_SubscribeSync(&subscription, consumer.context.get(), config.Name, nullptr,
                                  &options, nullptr);
    consumer.subscription.reset(subscription);
    return checked(status, "making a stream");
}

QCoro::Task<Result<>> NatsTarget::open(Shape shape)
{
    m_shape = shape;
    m_threads.setMaxThreadCount(shape.producers + shape.consumers);
    Result<> step = m_server.start(
        "/usr/sbin/nats-server", {"--addr", "127.0.0.1", "--port", QString::number(m_server.port()),
                                  "--jetstream", "--store_dir", m_server.path("data")});
    for (int consumer = 0; step && consumer < shape.consumers; ++consumer)
        step = addConsumer(shardName(std::size_t(consumer), shape));
    for (int number = 0; step && number < shape.producers; ++number) {
        NatsConnection &producer = m_producers.emplace_back();
        producer.sendsAtOnce = shape.pushBatch == 1;
        step = producer.open(m_server.port());
    }
    co_return step;
}

Result<> NatsTarget::publish(NatsConnection &producer, Stamp stamp) const
{
    const std::string subject = shardName(stamp.partition, m_shape);
    jsPubOptions options;
    jsPubOptions_Init(&options);
    options.MaxWait = peerPatience.count();
    natsStatus status = NATS_OK;
    for (int item = 0; status == NATS_OK && item < m_shape.pushBatch; ++item, ++stamp.sequence) {
        std::string id;
        std::string payload;
        appendTransactionId(id, stamp);
        appendPayload(payload, stamp);
        options.MsgId = id.c_str();
        status = js_PublishAsync(producer.context.get(), subject.c_str(), payload.data(),
                                 int(payload.size()), &options);
    }
    options.MsgId = nullptr;
    if (status == NATS_OK)
        status = js_PublishAsyncComplete(producer.context.get(), &options);
    return checked(producer.hasRefusal ? NATS_ERR : status, "a publish");
}

Result<> NatsTarget::receive(NatsConnection &consumer, std::vector<Stamp> &stamps) const
{
    natsStatus status = NATS_OK;
    while (std::ssize(stamps) < m_shape.popBatch) {
        natsMsg *message = nullptr;
        status = natsSubscription_NextMsg(&message, consumer.subscription.get(),
                                          stamps.empty() ? popWait.count() : 0);
        if (status != NATS_OK)
            break;
        stamps.push_back(readStampIfIntact(
            {natsMsg_GetData(message), std::size_t(natsMsg_GetDataLength(message))}));
        consumer.lastMessage.reset(message);
    }
    return checked(status == NATS_TIMEOUT ? NATS_OK : status, "a delivery");
}

} // namespace

std::unique_ptr<Target> makeNatsTarget()
{
    return std::make_unique<NatsTarget>();
}

} // namespace laneway::bench
