#include "peers.h"
#include "peerserver.h"
#include "readable.h"

#include <hiredis/hiredis.h>

#include <deque>

namespace laneway::bench {
namespace {

using RedisReply = std::shared_ptr<redisReply>;

std::string_view textOf(const redisReply *reply)
{
    return {reply->str, reply->len};
}

/// Commands are queued with add(), and sent together.
class RedisConnection
{
public:
    explicit RedisConnection(std::uint16_t port)
        : m_context(redisConnect("127.0.0.1", port), redisFree), m_readable(m_context->fd)
    {
    }

    void add(const std::vector<std::string_view> &words)
    {
        m_texts.clear();
        m_sizes.clear();
        for (const std::string_view word : words) {
            m_texts.push_back(word.data()); // NOLINT(bugprone-suspicious-stringview-data-usage)
            m_sizes.push_back(word.size());
        }
        redisAppendCommandArgv(m_context.get(), int(words.size()), m_texts.data(), m_sizes.data());
        ++m_unanswered;
    }

    /// The reply to the last command, if all succeeded.
    QCoro::Task<Result<RedisReply>> send()
    {
        for (int isDone = 0; isDone == 0;) {
            if (redisBufferWrite(m_context.get(), &isDone) != REDIS_OK)
                co_return failure();
        }
        RedisReply last;
        while (m_unanswered > 0) {
            void *reply = nullptr;
            if (redisGetReplyFromReader(m_context.get(), &reply) != REDIS_OK)
                co_return failure();
            if (!reply) {
                auto input = m_readable.within(peerPatience);
                const bool hasInput = co_await input;
                if (!hasInput || redisBufferRead(m_context.get()) != REDIS_OK)
                    co_return failure();
                continue;
            }
            --m_unanswered;
            last = RedisReply(static_cast<redisReply *>(reply), freeReplyObject);
            if (last->type == REDIS_REPLY_ERROR)
                co_return Error::internal("Redis: " + std::string(textOf(last.get())));
        }
        co_return last;
    }

private:
    [[nodiscard]] Error failure() const
    {
        return Error::internal(std::string("Redis: ")
                               + (m_context->err != 0 ? m_context->errstr : "no reply in time"));
    }

    std::unique_ptr<redisContext, void (*)(redisContext *)> m_context;
    Readable m_readable;
    std::vector<const char *> m_texts;
    std::vector<std::size_t> m_sizes;
    int m_unanswered = 0;
};

class RedisTarget : public Target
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
    struct Consumer {
        explicit Consumer(std::uint16_t port) : connection(port) {}

        RedisConnection connection;
        /// The XACK for its last pop, which points into `popped`.
        std::vector<std::string_view> ack;
        RedisReply popped;
        std::string stream;
    };

    PeerServer m_server;
    Shape m_shape;
    std::deque<RedisConnection> m_producers;
    std::deque<Consumer> m_consumers;
};

QCoro::Task<Result<>> RedisTarget::open(Shape shape)
{
    m_shape = shape;
    const QStringList arguments =
        QString("--bind 127.0.0.1 --port %1 --appendonly yes --appendfsync always "
                "--auto-aof-rewrite-percentage 0 --save ")
            .arg(m_server.port())
            .split(' ');
    if (const Result<> started = m_server.start("redis-server", arguments); !started)
        co_return started;

    for (int producer = 0; producer < shape.producers; ++producer)
        m_producers.emplace_back(m_server.port());
    for (int number = 0; number < shape.consumers; ++number) {
        Consumer &consumer = m_consumers.emplace_back(m_server.port());
        consumer.stream = shardName(std::size_t(number), shape);
        m_producers.front().add({"XGROUP", "CREATE", consumer.stream, "bench", "0", "MKSTREAM"});
    }
    const Result<RedisReply> created = co_await m_producers.front().send();
    co_return created ? Result<>(Done{}) : created.error();
}

QCoro::Task<Result<>> RedisTarget::push(int producer, Stamp first)
{
    RedisConnection &connection = m_producers[std::size_t(producer)];
    const std::string stream = shardName(first.partition, m_shape);
    std::string payload;
    Stamp stamp = first;
    for (int item = 0; item < m_shape.pushBatch; ++item, ++stamp.sequence) {
        payload.clear();
        appendPayload(payload, stamp);
        connection.add({"XADD", stream, "*", "payload", payload});
    }
    const Result<RedisReply> added = co_await connection.send();
    co_return added ? Result<>(Done{}) : added.error();
}

QCoro::Task<Result<>> RedisTarget::pop(int consumer, std::vector<Stamp> &stamps)
{
    Consumer &state = m_consumers[std::size_t(consumer)];
    state.connection.add({"XREADGROUP", "GROUP", "bench", "worker", "COUNT",
                          std::to_string(m_shape.popBatch), "BLOCK",
                          std::to_string(popWait.count()), "STREAMS", state.stream, ">"});
    const Result<RedisReply> reply = co_await state.connection.send();
    if (!reply)
        co_return reply.error();
    state.popped = *reply;
    if (state.popped->type != REDIS_REPLY_ARRAY)
        co_return Done{};

    // [[stream, [[id, [field, value]]...]]]
    const redisReply *entries = state.popped->element[0]->element[1];
    state.ack = {"XACK", state.stream, "bench"};
    for (const redisReply *entry : std::span(entries->element, entries->elements)) {
        state.ack.push_back(textOf(entry->element[0]));
        stamps.push_back(readStampIfIntact(textOf(entry->element[1]->element[1])));
    }
    co_return Done{};
}

QCoro::Task<Result<>> RedisTarget::ack(int consumer)
{
    Consumer &state = m_consumers[std::size_t(consumer)];
    state.connection.add(state.ack);
    const Result<RedisReply> reply = co_await state.connection.send();
    if (reply && (*reply)->integer != std::ssize(state.ack) - 3)
        co_return Error::internal("Redis did not take every ack");
    co_return reply ? Result<>(Done{}) : reply.error();
}

} // namespace

std::unique_ptr<Target> makeRedisTarget()
{
    return std::make_unique<RedisTarget>();
}

} // namespace laneway::bench
