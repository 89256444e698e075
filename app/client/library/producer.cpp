#include "laneway/producer.h"

#include "access.h"
#include "calls.h"

#include <algorithm>
#include <condition_variable>
#include <list>
#include <mutex>
#include <set>
#include <thread>

namespace laneway::client {

using namespace detail;

/// The unconfirmed messages, oldest first. One request is out at a time, which keeps their order.
class Producer::Buffer
{
public:
    Buffer(const Client &client, ProducerOptions options)
        : m_client(client),
          m_options(std::move(options)),
          m_sender([this](const std::stop_token &stop) { sendUntil(stop); })
    {
    }

    std::future<Receipt> add(PushItem item);
    void flush();

private:
    struct Pending {
        PushItem item;
        std::uint64_t number = 0;
        std::promise<Receipt> promise{};
    };
    using Outcomes = std::vector<std::variant<Receipt, Error>>;

    static constexpr std::size_t mostItems = 1000;
    static constexpr std::size_t mostBytes = std::size_t(1) << 20;

    static std::size_t sizeOf(const PushItem &item)
    {
        return item.json.text().size() + item.queue.size() + item.partition.size()
               + sizeof(Pending);
    }

    void sendUntil(const std::stop_token &stop);
    /// Empty once the buffer is empty and `stop` is requested.
    std::vector<const PushItem *> nextBatch(const std::stop_token &stop);
    /// Resolves the oldest messages. With `holdsBack`, a failure takes its partition's rest along.
    void finish(const Outcomes &outcomes, bool holdsBack);

    const Client m_client;
    const ProducerOptions m_options;
    /// Lowered while a refused message is being singled out.
    std::size_t m_batchItems = mostItems;

    std::mutex m_mutex;
    std::condition_variable_any m_added;
    std::condition_variable m_finished;
    std::list<Pending> m_pending;
    std::size_t m_bytes = 0;
    std::uint64_t m_sent = 0;
    /// Since the last flush.
    std::size_t m_failures = 0;
    std::optional<Error> m_firstFailure;

    std::jthread m_sender;
};

std::future<Receipt> Producer::Buffer::add(PushItem item)
{
    const std::size_t size = sizeOf(item);
    const auto hasRoom = [&] {
        return m_pending.empty() || m_bytes + size <= m_options.bufferBytes;
    };
    const Duration wait = std::min<Duration>(m_options.waitForRoom, std::chrono::years(10));
    std::unique_lock lock(m_mutex);
    if (!m_finished.wait_for(lock, wait, hasRoom)) {
        throw Error(Error::Kind::BufferFull,
                    "the producer's buffer is full: " + std::to_string(m_pending.size())
                        + " messages are waiting for a broker");
    }
    m_bytes += size;
    m_pending.push_back({std::move(item), m_sent++});
    m_added.notify_one();
    return m_pending.back().promise.get_future();
}

void Producer::Buffer::flush()
{
    std::unique_lock lock(m_mutex);
    const std::uint64_t end = m_sent;
    m_finished.wait(lock, [&] { return m_pending.empty() || m_pending.front().number >= end; });
    if (const std::size_t failures = std::exchange(m_failures, 0); failures > 0) {
        throw Error(m_firstFailure->kind(),
                    std::to_string(failures)
                        + " of the messages failed, the first thus: " + m_firstFailure->what());
    }
}

void Producer::Buffer::sendUntil(const std::stop_token &stop)
{
    for (std::vector<const PushItem *> batch; !(batch = nextBatch(stop)).empty();) {
        try {
            finish(push(Access::transport(m_client), batch), true);
            m_batchItems = std::min(m_batchItems * 2, mostItems);
        } catch (const Error &error) {
            const bool isRefusal =
                error.kind() == Error::Kind::Invalid || error.kind() == Error::Kind::Forbidden;
            // One bad message makes the broker refuse its whole request.
            if (isRefusal && batch.size() > 1)
                m_batchItems = batch.size() / 2;
            else
                finish(Outcomes(batch.size(), error), !isRefusal);
        }
    }
}

std::vector<const PushItem *> Producer::Buffer::nextBatch(const std::stop_token &stop)
{
    std::unique_lock lock(m_mutex);
    m_added.wait(lock, stop, [this] { return !m_pending.empty(); });
    std::vector<const PushItem *> batch;
    std::size_t bytes = 0;
    for (const Pending &pending : m_pending) {
        bytes += pending.item.json.text().size();
        if (!batch.empty() && (batch.size() == m_batchItems || bytes > mostBytes))
            break;
        batch.push_back(&pending.item);
    }
    return batch;
}

void Producer::Buffer::finish(const Outcomes &outcomes, bool holdsBack)
{
    const auto isError = [](const auto &outcome) { return std::holds_alternative<Error>(outcome); };
    const auto failed = std::ranges::find_if(outcomes, isError);
    if (failed != outcomes.end())
        report(m_options.onError, std::get<Error>(*failed));

    const std::scoped_lock lock(m_mutex);
    std::set<std::pair<std::string, std::string>> blocked;
    const auto resolve = [&](auto pending, const std::variant<Receipt, Error> &outcome) {
        if (const Error *error = std::get_if<Error>(&outcome)) {
            pending->promise.set_exception(std::make_exception_ptr(*error));
            if (m_failures++ == 0)
                m_firstFailure = *error;
            if (holdsBack)
                blocked.emplace(pending->item.queue, pending->item.partition);
        } else {
            pending->promise.set_value(std::get<Receipt>(outcome));
        }
        m_bytes -= sizeOf(pending->item);
        return m_pending.erase(pending);
    };
    for (const auto &outcome : outcomes)
        resolve(m_pending.begin(), outcome);

    if (!blocked.empty()) {
        const Error unsent(Error::Kind::Unavailable,
                           std::string("not sent, because an earlier message failed: ")
                               + std::get<Error>(*failed).what());
        // If no partition got through, the others would each wait out the same outage.
        const bool isOutage = std::ranges::all_of(outcomes, isError);
        for (auto pending = m_pending.begin(); pending != m_pending.end();) {
            const bool isBehind = blocked.contains({pending->item.queue, pending->item.partition});
            pending = isOutage || isBehind ? resolve(pending, unsent) : std::next(pending);
        }
    }
    m_finished.notify_all();
}

Producer::Producer(const Client &client, ProducerOptions options)
    : m_buffer(std::make_unique<Buffer>(client, std::move(options)))
{
}

Producer::~Producer() = default;

std::future<Receipt> Producer::send(const NewMessage &message)
{
    return m_buffer->add(PushItem(message));
}

void Producer::flush()
{
    m_buffer->flush();
}

} // namespace laneway::client
