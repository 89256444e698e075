#pragma once

#include "laneway/client.h"
#include "laneway/gate.h"
#include "laneway/window.h"

namespace laneway::client {

namespace detail {
struct Plan;
}

// A pipeline is built as Stream, then WindowedStream and ResultStream or neither, then Pipeline.
// Each step returns a new value, and a chain that cannot run does not compile.

using Map = std::function<Json(const Record &)>;
using Filter = std::function<bool(const Record &)>;
using FlatMap = std::function<std::vector<Json>(const Record &)>;
using Action = std::function<void(const Record &)>;

/// A finished chain, for a StreamRunner.
class [[nodiscard]] Pipeline
{
    friend struct detail::Access;
    Pipeline() = default;

    std::shared_ptr<const detail::Plan> m_plan;
};

/// What comes out of a window or a gate.
class LANEWAY_PUBLIC ResultStream
{
public:
    [[nodiscard]] ResultStream map(Map map) const;
    [[nodiscard]] ResultStream filter(Filter filter) const;
    [[nodiscard]] ResultStream flatMap(FlatMap flatMap) const;

    /// Pushes each value exactly once, by default to a partition named as the source's. A value
    /// that is neither object nor array is pushed as `{"value": …}`.
    Pipeline to(std::string_view queue, std::optional<Field> partition = {}) const;
    /// Runs before the commit, and so at least once.
    Pipeline forEach(Action action) const;

private:
    friend struct detail::Access;
    ResultStream() = default;

    std::shared_ptr<const detail::Plan> m_plan;
};

class LANEWAY_PUBLIC WindowedStream
{
public:
    using Reducer = std::function<Json(const Json &soFar, const Record &)>;

    [[nodiscard]] ResultStream reduce(const Json &initial, Reducer reducer) const;
    [[nodiscard]] ResultStream aggregate(const std::vector<Measure> &measures) const;

private:
    friend struct detail::Access;
    WindowedStream() = default;

    std::shared_ptr<const detail::Plan> m_plan;
};

class LANEWAY_PUBLIC Stream
{
public:
    static Stream from(std::string_view queue);

    [[nodiscard]] Stream map(Map map) const;
    [[nodiscard]] Stream filter(Filter filter) const;
    [[nodiscard]] Stream flatMap(FlatMap flatMap) const;
    /// A key that is not a string is taken as its JSON text.
    [[nodiscard]] Stream keyBy(Field key) const;

    [[nodiscard]] WindowedStream tumbling(Duration size, const WindowOptions &options = {}) const;
    /// `size` is 1 to 1,000 times `slide`.
    [[nodiscard]] WindowedStream sliding(Duration size, Duration slide,
                                         const WindowOptions &options = {}) const;
    /// A key's session ends when `gap` passes without a record.
    [[nodiscard]] WindowedStream session(Duration gap, const WindowOptions &options = {}) const;
    [[nodiscard]] WindowedStream cron(Every every, const WindowOptions &options = {}) const;

    /// A record that is denied waits, and the rest of its partition behind it.
    [[nodiscard]] ResultStream gate(Gate gate) const;

    /// As in ResultStream.
    Pipeline to(std::string_view queue, std::optional<Field> partition = {}) const;
    Pipeline forEach(Action action) const;

private:
    friend struct detail::Access;
    Stream() = default;

    std::shared_ptr<const detail::Plan> m_plan;
};

struct StreamOptions {
    /// Names the state. Processes that run the same name share the work.
    std::string name{};
    /// Change it when a function's logic no longer fits the stored state.
    std::string version{};
    /// Whether to discard state that another shape or version of the pipeline built.
    bool reset = false;
    /// `streams.<name>` if empty.
    std::string group{};
    // The next six are as in a Subscription.
    Subscription::Start start = Subscription::Start::Oldest;
    std::optional<Time> since{};
    int batch = 200;
    int partitions = 4;
    std::chrono::seconds leaseTime{30};
    Duration wait{1000};
    int workers = 1;
    ErrorHandler onError{};
};

/// Runs a pipeline on threads of its own, from construction until it is stopped. Its functions may
/// be called from several threads at once, and again for the same record.
class LANEWAY_PUBLIC StreamRunner
{
public:
    /// Registers the name, and so throws if the cell cannot be reached.
    [[nodiscard]] StreamRunner(const Client &client, const Pipeline &pipeline,
                               const StreamOptions &options);
    ~StreamRunner();

    /// As in a Consumer. Open windows stay in the broker for the next run.
    void setWorkers(int count);
    void stop();
    void wait();

    /// How many records this runner has dropped for being late.
    [[nodiscard]] std::int64_t droppedLate() const;

private:
    class Run;
    std::unique_ptr<Run> m_run;
};

} // namespace laneway::client
