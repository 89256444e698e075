#include "peers.h"
#include "peerserver.h"
#include "readable.h"

#if __has_include(<rabbitmq-c/amqp.h>)
#include <rabbitmq-c/amqp.h>
#include <rabbitmq-c/tcp_socket.h>
#else
#include <amqp.h>
#include <amqp_tcp_socket.h>
#endif

#include <sys/time.h>

#include <deque>
#include <set>

namespace laneway::bench {
namespace {

constexpr amqp_channel_t channel = 1;

amqp_bytes_t bytesOf(const std::string &text)
{
    return {.len = text.size(), .bytes = const_cast<char *>(text.data())};
}

Error failure(const std::string &what)
{
    return Error::internal("RabbitMQ: " + what);
}

struct RabbitConnection {
    /// Blocks.
    Result<> open(std::uint16_t port)
    {
        if (amqp_socket_open(amqp_tcp_socket_new(state()), "127.0.0.1", port) != AMQP_STATUS_OK)
            return failure("cannot connect");
        const amqp_rpc_reply_t login = amqp_login(state(), "/", 0, AMQP_DEFAULT_FRAME_SIZE, 0,
                                                  AMQP_SASL_METHOD_PLAIN, "guest", "guest");
        if (login.reply_type != AMQP_RESPONSE_NORMAL || !amqp_channel_open(state(), channel))
            return failure("cannot open a channel");
        readable.emplace(amqp_get_sockfd(state()));
        return Done{};
    }

    [[nodiscard]] amqp_connection_state_t state() const { return owner.get(); }

    std::unique_ptr<amqp_connection_state_t_, int (*)(amqp_connection_state_t)> owner{
        amqp_new_connection(), amqp_destroy_connection};
    std::optional<Readable> readable;
    /// Of the last message that it published, or was given.
    std::uint64_t lastTag = 0;
};

class RabbitTarget : public Target
{
public:
    QCoro::Task<Result<>> open(Shape shape) override;
    QCoro::Task<Result<>> push(int producer, Stamp first) override;
    QCoro::Task<Result<>> pop(int consumer, std::vector<Stamp> &stamps) override;
    QCoro::Task<Result<>> ack(int consumer) override;
    QCoro::Task<Result<>> close() override { co_return Done{}; }
    [[nodiscard]] bool keepsOrder() const override { return true; }
    [[nodiscard]] ServerProcesses processes() const override
    {
        return {.broker = m_server.processId()};
    }

private:
    Result<> startServer();
    Result<> addConsumer(const std::string &queue);
    /// Takes the deliveries that have arrived, up to a batch.
    Result<> receive(RabbitConnection &connection, std::vector<Stamp> &stamps) const;

    /// Erlang would otherwise leave a port mapper running.
    PeerServer m_portMapper;
    PeerServer m_server;
    Shape m_shape;
    std::deque<RabbitConnection> m_producers;
    std::deque<RabbitConnection> m_consumers;
};

Result<> RabbitTarget::startServer()
{
    const QString mapperPort = QString::number(m_portMapper.port());
    if (Result<> started =
            m_portMapper.start("epmd", {"-address", "127.0.0.1", "-port", mapperPort});
        !started)
        return started;
    return m_server.start(
        "/usr/lib/rabbitmq/bin/rabbitmq-server", {},
        {{"ERL_EPMD_PORT", mapperPort},
         {"ERL_EPMD_ADDRESS", "127.0.0.1"},
         {"RABBITMQ_CONF_ENV_FILE", m_server.path("none")},
         {"RABBITMQ_CONFIG_FILE", m_server.path("rabbitmq")},
         {"RABBITMQ_DIST_PORT", QString::number(PeerServer::freePort())},
         {"RABBITMQ_ENABLED_PLUGINS_FILE", m_server.path("plugins")},
         {"RABBITMQ_LOG_BASE", m_server.path("log")},
         {"RABBITMQ_MNESIA_BASE", m_server.path("data")},
         {"RABBITMQ_NODENAME", "bench@localhost"},
         {"RABBITMQ_NODE_IP_ADDRESS", "127.0.0.1"},
         {"RABBITMQ_NODE_PORT", QString::number(m_server.port())},
         // As its guide advises where cores are shared, idle schedulers do not spin.
         {"RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS",
          "+sbwt none +sbwtdcpu none +sbwtdio none -kernel inet_dist_use_interface {127,0,0,1}"},
         // Makes the script give way to the server, whose CPU time is then this process's.
         {"RUNNING_UNDER_SYSTEMD", "true"}});
}

Result<> RabbitTarget::addConsumer(const std::string &queue)
{
    RabbitConnection &connection = m_consumers.emplace_back();
    if (Result<> opened = connection.open(m_server.port()); !opened)
        return opened;
    amqp_table_entry_t quorum{.key = amqp_cstring_bytes("x-queue-type")};
    quorum.value.kind = AMQP_FIELD_KIND_UTF8;
    quorum.value.value.bytes = amqp_cstring_bytes("quorum");
    const amqp_table_t arguments{.num_entries = 1, .entries = &quorum};
    const auto prefetch = std::uint16_t(2 * m_shape.popBatch);
    if (!amqp_queue_declare(connection.state(), channel, bytesOf(queue), 0, 1, 0, 0, arguments)
        || !amqp_basic_qos(connection.state(), channel, 0, prefetch, 0)
        || !amqp_basic_consume(connection.state(), channel, bytesOf(queue), amqp_empty_bytes, 0, 0,
                               0, amqp_empty_table))
        return failure("cannot consume from a new quorum queue");
    return Done{};
}

QCoro::Task<Result<>> RabbitTarget::open(Shape shape)
{
    m_shape = shape;
    Result<> step = startServer();
    for (int consumer = 0; step && consumer < shape.consumers; ++consumer)
        step = addConsumer(shardName(std::size_t(consumer), shape));
    for (int producer = 0; step && producer < shape.producers; ++producer) {
        step = m_producers.emplace_back().open(m_server.port());
        if (step && !amqp_confirm_select(m_producers.back().state(), channel))
            step = failure("cannot turn on confirms");
    }
    co_return step;
}

QCoro::Task<Result<>> RabbitTarget::push(int producer, Stamp first)
{
    RabbitConnection &connection = m_producers[std::size_t(producer)];
    const std::string queue = shardName(first.partition, m_shape);
    amqp_basic_properties_t properties{._flags = AMQP_BASIC_DELIVERY_MODE_FLAG};
    properties.delivery_mode = AMQP_DELIVERY_PERSISTENT;
    std::set<std::uint64_t> unconfirmed;
    std::string payload;
    Stamp stamp = first;
    for (int item = 0; item < m_shape.pushBatch; ++item, ++stamp.sequence) {
        payload.clear();
        appendPayload(payload, stamp);
        if (amqp_basic_publish(connection.state(), channel, amqp_empty_bytes, bytesOf(queue), 1, 0,
                               &properties, bytesOf(payload))
            != AMQP_STATUS_OK)
            co_return failure("a publish failed");
        unconfirmed.insert(++connection.lastTag);
    }

    while (!unconfirmed.empty()) {
        amqp_frame_t frame;
        timeval atOnce{};
        const int status = amqp_simple_wait_frame_noblock(connection.state(), &frame, &atOnce);
        if (status == AMQP_STATUS_TIMEOUT) {
            auto input = connection.readable->within(peerPatience);
            const bool hasInput = co_await input;
            if (!hasInput)
                co_return failure("no confirm in time");
            continue;
        }
        if (status != AMQP_STATUS_OK || frame.frame_type != AMQP_FRAME_METHOD
            || frame.payload.method.id != AMQP_BASIC_ACK_METHOD)
            co_return failure("a publish was not confirmed");
        const auto &confirm = *static_cast<amqp_basic_ack_t *>(frame.payload.method.decoded);
        unconfirmed.erase(confirm.multiple != 0 ? unconfirmed.begin()
                                                : unconfirmed.lower_bound(confirm.delivery_tag),
                          unconfirmed.upper_bound(confirm.delivery_tag));
    }
    amqp_maybe_release_buffers(connection.state());
    co_return Done{};
}

Result<> RabbitTarget::receive(RabbitConnection &connection, std::vector<Stamp> &stamps) const
{
    amqp_maybe_release_buffers(connection.state());
    while (std::ssize(stamps) < m_shape.popBatch) {
        amqp_envelope_t envelope;
        timeval atOnce{};
        const amqp_rpc_reply_t reply =
            amqp_consume_message(connection.state(), &envelope, &atOnce, 0);
        if (reply.reply_type != AMQP_RESPONSE_NORMAL && reply.library_error == AMQP_STATUS_TIMEOUT)
            break;
        if (reply.reply_type != AMQP_RESPONSE_NORMAL)
            return failure("a delivery failed");
        const amqp_bytes_t &body = envelope.message.body;
        stamps.push_back(readStampIfIntact({static_cast<const char *>(body.bytes), body.len}));
        connection.lastTag = envelope.delivery_tag;
        amqp_destroy_envelope(&envelope);
    }
    return Done{};
}

QCoro::Task<Result<>> RabbitTarget::pop(int consumer, std::vector<Stamp> &stamps)
{
    RabbitConnection &connection = m_consumers[std::size_t(consumer)];
    // Going through the event loop, whenever nothing is buffered, gives the others their turn.
    if (amqp_data_in_buffer(connection.state()) == 0
        && amqp_frames_enqueued(connection.state()) == 0) {
        auto input = connection.readable->within(popWait);
        std::ignore = co_await input;
    }
    co_return receive(connection, stamps);
}

QCoro::Task<Result<>> RabbitTarget::ack(int consumer)
{
    const RabbitConnection &connection = m_consumers[std::size_t(consumer)];
    if (amqp_basic_ack(connection.state(), channel, connection.lastTag, 1) != AMQP_STATUS_OK)
        co_return failure("an ack failed");
    co_return Done{};
}

} // namespace

std::unique_ptr<Target> makeRabbitTarget()
{
    return std::make_unique<RabbitTarget>();
}

} // namespace laneway::bench
