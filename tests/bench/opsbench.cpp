#include "opsbench.h"

#include "cli/table.h"
#include "consolebench.h"
#include "median.h"
#include "sqlconnection.h"
#include "timedclient.h"

#include <QUrl>

#include <iostream>

namespace laneway::bench {
namespace {

constexpr const char *ops = "/api/v1/ops/";
constexpr int pageRepeats = 5;
constexpr double pageGoalMs = 200;
constexpr double scanGoalMs = 5000;

/// What the consoles' screens ask for when they open, and when a column is sorted.
constexpr std::array firstPages{
    "summary",
    "findings",
    "history",
    "history?range=30d&queue=orders&group=analytics",
    "queues",
    "queue?queue=orders",
    "groups",
    "group?queue=orders&group=analytics",
    "partitions?queue=orders",
    "partitions?queue=orders&sort=messages",
    "partitions?queue=orders&sort=lag",
    "partitions?queue=orders&sort=lastPushAt",
    "partitions?queue=orders&q=9999",
    "group-partitions?queue=orders&group=analytics",
    "group-partitions?queue=orders&group=billing",
    "group-partitions?queue=orders&group=fulfilment&sort=lag",
    "group-partitions?queue=orders&group=fulfilment&state=held",
    "partition?queue=orders&partition=customer-2",
    "empty-pop?queue=orders&group=billing",
    "leases",
    "causes",
    "causes?queue=orders&group=billing",
    "dead-letters",
    "dead-letters?queue=orders&group=billing",
    "dead-letters?queue=orders&partition=customer-2",
    "messages?queue=orders",
    "messages?queue=orders&partition=customer-2",
    "tail?queue=orders",
    "search?q=customer-99",
    "cell",
};

/// Removes the queues of earlier dense runs, so that no run pays for another.
Result<> purgeDropped(const std::string &connectionString)
{
    SqlConnection sql(connectionString);
    for (const char *statement : {R"(
             DO $$
             DECLARE v_after text;
             BEGIN
                 LOOP
                     v_after := laneway.purge_dropped(v_after, 10000);
                     EXIT WHEN v_after IS NULL;
                 END LOOP;
             END $$)",
                                  "VACUUM laneway.segments", "CHECKPOINT"}) {
        if (const Result<Rows> rows = sql.run(statement); !rows)
            return rows.error();
    }
    return Done{};
}

Result<> expectCount(const std::string &what, const std::string &answered, std::int64_t expected)
{
    if (answered == std::to_string(expected))
        return Done{};
    return Error::internal(what + " counted \"" + answered + "\", not " + std::to_string(expected));
}

/// Times requests to a broker on the large cell.
class AnswerBench
{
public:
    AnswerBench(const Endpoint &endpoint, CellSize size, int rounds)
        : m_client(endpoint), m_size(size), m_rounds(rounds)
    {
    }

    Result<std::string> run();

private:
    /// Gives the milliseconds that one try took.
    using Try = std::function<Result<double>()>;

    Result<> takeLeases();
    Result<> checkSummary();
    Result<> timePages();
    Result<> timePreviews();
    Result<> timeSearches();
    Result<double> search(const std::string &transactionId, bool isThere);
    Result<> addRow(const std::string &label, int tries, std::optional<double> goalMs,
                    const Try &attempt);

    TimedClient m_client;
    const CellSize m_size;
    const int m_rounds;
    std::vector<TableRow> m_rows{{"", "Median ms", "Slowest", "Goal", ""}};
};

Result<std::string> AnswerBench::run()
{
    for (const auto step :
         {&AnswerBench::takeLeases, &AnswerBench::timePages, &AnswerBench::checkSummary,
          &AnswerBench::timePreviews, &AnswerBench::timeSearches}) {
        if (const Result<> done = (this->*step)(); !done)
            return done.error();
    }
    return formatTable(m_rows, 1);
}

/// So that there is a page of leases to list.
Result<> AnswerBench::takeLeases()
{
    for (int partition = 1; partition <= 100; ++partition) {
        const auto popped = m_client.get("/api/v1/pop/queue/orders/partition/customer-"
                                         + std::to_string(partition) + "?consumerGroup=analytics");
        if (!popped)
            return popped.error();
    }
    return Done{};
}

Result<> AnswerBench::checkSummary()
{
    const auto queue = m_client.get(ops + std::string("queue?queue=orders"));
    if (!queue)
        return queue.error();
    const std::int64_t messages = std::int64_t(m_size.partitions) * largecell::messagesPerPartition;
    for (const auto &[name, expected] : {std::pair<const char *, std::int64_t>{"groups", 3},
                                         {"partitions", m_size.partitions},
                                         {"messages", messages},
                                         {"lag", messages / 2},
                                         {"deadLetters", m_size.deadLetters}}) {
        if (Result<> right = expectCount(name, queue->at({name}), expected); !right)
            return right;
    }
    return Done{};
}

Result<> AnswerBench::timePages()
{
    for (const std::string page : firstPages) {
        Result<> timed = addRow(page, pageRepeats, pageGoalMs, [&]() -> Result<double> {
            const auto answer = m_client.get(ops + page);
            if (!answer)
                return answer.error();
            if (answer->at({"items"}) == "[]" && !page.starts_with("tail"))
                return Error::internal(page + " is empty");
            return answer->milliseconds;
        });
        if (!timed)
            return timed;
    }
    return Done{};
}

Result<> AnswerBench::timePreviews()
{
    struct Preview {
        const char *label;
        std::string request;
        int count;
        std::optional<double> goalMs;
    };
    const std::string seek = R"({"action":"seek","queue":"orders","group":"billing",)";
    // The time of the first partition's newer segment: every partition has to be looked into.
    const auto between =
        m_client.get(ops + std::string("message?queue=orders&partition=customer-1&offset=10"));
    if (!between)
        return between.error();
    const std::string letters = R"("filter":{"queue":"orders"}})";
    const std::vector<Preview> previews{
        {"Preview of a seek to the start", seek + R"("to":"start"})", m_size.partitions,
         scanGoalMs},
        {"Preview of a seek to a time", seek + R"("time":")" + between->at({"createdAt"}) + "\"}",
         m_size.partitions, scanGoalMs},
        {"Preview of a seek to another group", seek + R"("to":"group","fromGroup":"analytics"})",
         m_size.partitions, scanGoalMs},
        {"Preview of redriving every dead letter", R"({"action":"redrive",)" + letters,
         m_size.deadLetters, std::nullopt},
    };
    for (const Preview &preview : previews) {
        Result<> timed = addRow(preview.label, m_rounds, preview.goalMs, [&]() -> Result<double> {
            const auto answer = m_client.post(ops + std::string("previews"), preview.request);
            if (!answer)
                return answer.error();
            const Result<> right = expectCount(preview.label, answer->at({"count"}), preview.count);
            return right ? Result<double>(answer->milliseconds) : right.error();
        });
        if (!timed)
            return timed;
    }
    return Done{};
}

Result<> AnswerBench::timeSearches()
{
    const std::string oldest(largecell::oldestTransactionId);
    Result<> timed = addRow("Finding the oldest message by transaction id", m_rounds, scanGoalMs,
                            [&] { return search(oldest, true); });
    if (!timed)
        return timed;
    return addRow("Searching everything for an id that is not there", m_rounds, std::nullopt,
                  [&] { return search("never-pushed", false); });
}

/// Follows a search until it has a message or is complete.
Result<double> AnswerBench::search(const std::string &transactionId, bool isThere)
{
    const std::string start = ops + ("search?q=" + transactionId);
    double milliseconds = 0;
    for (std::string target = start;;) {
        const auto answer = m_client.get(target);
        if (!answer)
            return answer.error();
        milliseconds += answer->milliseconds;
        const bool isFound = answer->at({"items", "kind"}) == "message";
        const std::string next = answer->at({"next"});
        if (isFound || next.empty()) {
            return isFound == isThere ? Result<double>(milliseconds)
                                      : Error::internal("the search for " + transactionId + " gave "
                                                        + answer->body);
        }
        target = start + "&after=" + QUrl::toPercentEncoding(next.c_str()).toStdString();
    }
}

Result<> AnswerBench::addRow(const std::string &label, int tries, std::optional<double> goalMs,
                             const Try &attempt)
{
    std::vector<double> times;
    for (int number = 0; number < tries; ++number) {
        const Result<double> milliseconds = attempt();
        if (!milliseconds)
            return milliseconds.error();
        times.push_back(*milliseconds);
    }
    // The slowest is judged, since a repeat may be answered from memory.
    const double slowest = std::ranges::max(times);
    m_rows.push_back({label, formatNumber(median(times)), formatNumber(slowest)});
    if (goalMs)
        m_rows.back().insert(m_rows.back().end(),
                             {formatNumber(*goalMs), slowest < *goalMs ? "met" : "MISSED"});
    return Done{};
}

Result<std::string> measureAnswers(const LanewaydTarget::Options &broker,
                                   const ComparisonOptions &options)
{
    LanewaydTarget target(broker);
    if (const Result<> started = target.start(); !started)
        return started.error();
    return AnswerBench(target.endpoint(), options.cellSize, options.rounds).run();
}

Result<> print(const std::string &heading, const Result<std::string> &table)
{
    if (!table)
        return table.error();
    std::cout << '\n' << heading << "\n\n" << *table << std::flush;
    return Done{};
}

} // namespace

Result<> measureOperations(const BenchDatabase &emptyCell, const LanewaydTarget::Options &broker,
                           const ComparisonOptions &options)
{
    const auto wants = [&](const char *part) {
        return std::ranges::count(options.operationsParts, part) > 0;
    };
    BenchDatabase largeCell;
    Result<> step = largeCell.start(QString::fromStdString(options.cellDirectory));
    if (!step)
        return step;
    LanewaydTarget::Options large = broker;
    large.connectionString = largeCell.connectionString();
    large.databasePid = largeCell.processId();

    step = largecell::fill(large, options.cellSize);
    if (step && wants("answers")) {
        step = print("Answers with " + formatNumber(options.cellSize.partitions)
                         + " partitions, 3 groups and " + formatNumber(options.cellSize.deadLetters)
                         + " dead letters.",
                     measureAnswers(large, options));
    }
    if (step && wants("consoles")) {
        step = print("Consoles on the large cell.",
                     measureConsoles(large, options.timing, options.rounds,
                                     [&] { return purgeDropped(large.connectionString); }));
    }
    if (step && wants("small-consoles")) {
        step = print("Consoles on a cell with only the dense queue.",
                     measureConsoles(broker, options.timing, options.rounds,
                                     [&] { return emptyCell.reset(); }));
    }
    return step;
}

} // namespace laneway::bench
