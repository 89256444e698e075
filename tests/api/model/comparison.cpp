#include "api/model/comparison.h"

#include <algorithm>

namespace laneway::test {
namespace {

constexpr int longLeaseSeconds = 3600;

Json orAbsent(const QString &text)
{
    return text.isEmpty() ? Json() : Json(text);
}

Json orAbsent(std::optional<bool> flag)
{
    return flag ? Json(*flag) : Json();
}

Json statusWord(AckStatus status)
{
    return std::array{"completed", "retry", "failed", "dlq"}.at(std::size_t(status));
}

Json delayMs(const AckItem &item)
{
    if (item.delay == Delay::None || item.status == AckStatus::Completed
        || item.status == AckStatus::Dlq)
        return {};
    return item.delay == Delay::Short ? 1000 : longLeaseSeconds * 1000;
}

Json headersOf(bool isFlagged)
{
    return isFlagged ? object({{"flag", "up"}}) : Json();
}

/// A reply without the ids and times that would drown a history.
QString brief(const Response &response)
{
    const Json body = response.json();
    if (!body["leaseId"].isString() || !body["messages"].isArray())
        return response.summary();
    return QString("got %1 from %2, lease %3")
        .arg(body["messages"].each("transactionId"), body["messages"].each("partition"),
             body["leaseId"].text());
}

} // namespace

Comparison::Comparison(quint32 seed, std::array<const ApiClient *, 2> brokers)
    : m_brokers(brokers), m_generator(seed, m_deliveries), m_model(m_generator.settings())
{
    const QueueSettings &settings = m_model.settings();
    const Json options = object({{"leaseTime", longLeaseSeconds},
                                 {"retryLimit", settings.retryLimit},
                                 {"deadLetterQueue", settings.keepsDeadLetters},
                                 {"dlqAfterMaxRetries", settings.keepsDeadLetters},
                                 {"dedupWindowSeconds", settings.dedup ? 3600 : 0},
                                 {"maxDeliveries", settings.maxDeliveries},
                                 {"onExhausted", settings.holds ? "hold" : "deadLetter"}});
    exchange(200, "configure", object({{"queue", m_queue}, {"options", options}}));
    if (!settings.filteredGroup.isEmpty()) {
        exchange(200, pathOf(settings.filteredGroup, {}) + "/settings",
                 object({{"filter", object({{"headers", headersOf(true)}})}}));
    }
}

void Comparison::runSteps(int count)
{
    for (int i = 0; i < count; ++i)
        run(m_generator.next(m_model));
}

void Comparison::runTimedSteps()
{
    for (const Step &step : m_generator.timedSteps(m_model)) {
        if (m_model.decides(step))
            run(step);
    }
}

void Comparison::expire()
{
    run(ExpiryStep{});
    // Which partitions a pop of the whole queue looks at is open, so these are popped by name.
    for (const QueueModel::CursorKey &key : m_model.doomed())
        run(m_generator.visit(key));
}

void Comparison::compareTotals()
{
    if (!m_difference.isEmpty())
        return;

    QStringList expected;
    for (const QueueModel::DeadLetter &letter : m_model.deadLetters()) {
        expected << array({letter.group, letter.message.partition, letter.message.id,
                           letter.message.payload, letter.error, letter.retries, letter.attempts})
                        .dump();
    }
    QStringList actual;
    for (const Json &letter :
         exchange(200, "dlq?limit=10000&queue=" + m_queue)["messages"].elements()) {
        actual << array({letter["consumerGroup"], letter["partition"], letter["transactionId"],
                         letter["data"], letter["errorMessage"], letter["retryCount"],
                         letter["attempts"]})
                      .dump();
    }
    expected.sort();
    actual.sort();
    require(actual == expected,
            "dead letters are " + actual.join(' ') + ", expected " + expected.join(' '));

    for (const QString &group : Generator::groups()) {
        const Json depth = exchange(200, "resources/queues/" + m_queue + "/depth?group=" + group);
        require(depth["partitions"].size() == m_model.partitions().size(), "wrong partitions");
        qint64 total = 0;
        for (const QString &partition : m_model.partitions()) {
            const qint64 lag =
                depth["partitions"].find("partition", partition)["pending"].integer();
            const auto [least, most] = m_model.lag(group, partition);
            require(lag >= least && lag <= most,
                    QString("%1 should lag by %2 to %3").arg(partition).arg(least).arg(most));
            total += lag;
        }
        requireMatch(depth, object({{"pending", total}}));

        QStringList held;
        for (const auto &[heldGroup, partition] : m_model.holds()) {
            if (heldGroup == group)
                held << partition;
        }
        const Json settings = exchange(200, pathOf(group, {}) + "/settings");
        require(settings["held"].each("partition") == held.join(' '),
                "the held partitions should be " + held.join(' '));
    }
}

void Comparison::run(const Step &step)
{
    if (m_difference.isEmpty())
        std::visit([this](const auto &particular) { apply(particular); }, step);
}

void Comparison::apply(const PushStep &step)
{
    const Json results = exchange(201, "push", object({{"items", render(step.items)}}));
    require(results.size() == int(step.items.size()), "expected one result an item");
    int index = 0;
    for (const QueueModel::PushOutcome &outcome : m_model.push(step.items)) {
        requireMatch(results[index],
                     object({{"index", index},
                             {"transaction_id", step.items[index].id},
                             {"status", outcome.isDuplicate ? "duplicate" : "queued"}}));
        checkMessageId(outcome, results[index++]["message_id"]);
    }
}

void Comparison::apply(const PopStep &step)
{
    const Response response = send(popPath(step));
    const auto offered = m_model.offer(step);
    if (offered.empty()) {
        require(response.status == 204, "expected 204, as nothing is deliverable");
        return;
    }
    const Json reply = response.json();
    require(response.status == 200 && reply["messages"].size() > 0,
            "expected messages, as " + offered.begin()->first + " has some to deliver");

    const QString lease = reply["leaseId"].text();
    require(step.autoAck ? reply["leaseId"] == "" : isUuid(lease), "wrong kind of lease id");
    require(step.autoAck || std::ranges::count(m_deliveries, lease, &Delivery::lease) == 0,
            "the lease id was used before");

    for (const Delivery &delivery : checkChoice(step, reply, offered)) {
        m_model.deliver(step, delivery);
        m_deliveries.push_back(delivery);
    }
}

std::vector<Delivery>
Comparison::checkChoice(const PopStep &step, const Json &reply,
                        std::map<QString, std::vector<QueueModel::Offered>> offered)
{
    const Json messages = reply["messages"];
    require(messages.size() <= step.batch, "more messages than the batch");

    std::vector<Delivery> deliveries;
    for (int at = 0; at < messages.size() && m_difference.isEmpty();) {
        const QString partition = messages[at]["partition"].text();
        auto available = offered.extract(partition);
        require(!available.empty(), partition + " has nothing to deliver");
        if (available.empty())
            break;

        // A partition gives all it has before the next one gives any, unless gaps use up the batch.
        const bool mayStopEarly = m_model.hasGapsAhead(step.group);
        std::vector<PushItem> taken;
        for (const auto &[item, offset, attempt] : available.mapped()) {
            if (at == step.batch || (mayStopEarly && messages[at]["partition"] != partition))
                break;
            taken.push_back(item);
            const Json message = messages[at++];
            requireMatch(
                message,
                object(
                    {{"partition", partition},
                     {"transactionId", item.id},
                     {"data", item.payload},
                     {"queue", m_queue},
                     {"offset", offset},
                     {"deliveryAttempt", attempt},
                     {"headers", headersOf(item.isFlagged)},
                     {"id", m_messageIds[item.payload]},
                     {"leaseId", reply["leaseId"]},
                     {"consumerGroup", step.group},
                     {"partitionId",
                      m_partitionIds.try_emplace(partition, message["partitionId"]).first->second},
                     {"createdAt", m_messageTimes.try_emplace(item.payload, message["createdAt"])
                                       .first->second}}));
        }
        deliveries.push_back({step.group, partition, reply["leaseId"].text(), taken});
    }

    const int claimed = int(deliveries.size());
    require(step.partitions == 0 || claimed <= step.partitions, "too many partitions claimed");
    requireMatch(reply, object({{"partitionsClaimed", claimed}}));
    return deliveries;
}

void Comparison::apply(const AckStep &step)
{
    const std::vector<Json> items = render(step.sets);
    const Json batch =
        object({{"consumerGroup", step.sets.front().group}, {"acknowledgments", items}});
    const Json results =
        items.size() == 1 ? exchange(200, "ack", items.front()) : exchange(200, "ack/batch", batch);
    require(results.size() == int(items.size()), "expected one result an item");

    int index = 0;
    for (const AckSet &set : step.sets) {
        for (const QueueModel::AckOutcome &outcome : m_model.ack(set)) {
            const Json result = results[index];
            requireMatch(result.with("dropped", result["dropped"] == true)
                             .with("held", result["held"] == true),
                         object({{"index", index},
                                 {"transactionId", items[index]["transactionId"]},
                                 {"success", outcome.success},
                                 {"noop", outcome.noop},
                                 {"leaseReleased", orAbsent(outcome.leaseReleased)},
                                 {"dlq", orAbsent(outcome.deadLettered)},
                                 {"dropped", orAbsent(outcome.dropped)},
                                 {"held", orAbsent(outcome.held)}}));
            require(outcome.success ? result["error"].isNull()
                                    : result["error"].isString()
                                          && result["error"].text().contains(outcome.error),
                    QString("item %1 should have the error '%2'").arg(index).arg(outcome.error));
            ++index;
        }
    }
}

void Comparison::apply(const ExtendStep &step)
{
    const int renewed = m_model.extend(step.lease);
    requireMatch(
        exchange(200, "lease/" + step.lease + "/extend", object({{"seconds", longLeaseSeconds}})),
        object({{"success", renewed > 0}, {"renewed", renewed}}));
}

void Comparison::apply(const TransactionStep &step)
{
    std::vector<Json> operations;
    for (const Json &item : render(step.sets))
        operations.push_back(ackOperation(item));
    if (!step.pushes.empty())
        operations.push_back(object({{"type", "push"}, {"items", render(step.pushes)}}));
    const std::vector<Json> leases(step.requiredLeases.begin(), step.requiredLeases.end());
    const Json reply = exchange(200, "transaction",
                                object({{"operations", operations}, {"requiredLeases", leases}}));

    const QueueModel::TransactionOutcome outcome = m_model.transact(step);
    std::vector<Json> results;
    results.reserve(outcome.acks.size() + outcome.pushes.size());
    for (const QueueModel::AckOutcome &acked : outcome.acks)
        results.push_back(
            object({{"type", "ack"}, {"success", true}, {"dlq", orAbsent(acked.deadLettered)}}));
    for (const QueueModel::PushOutcome &pushed : outcome.pushes) {
        checkMessageId(pushed, reply["results"][int(results.size())]["messageId"]);
        results.push_back(object({{"type", "push"},
                                  {"success", true},
                                  {"duplicate", pushed.isDuplicate ? Json(true) : Json()}}));
    }
    requireMatch(reply, object({{"success", outcome.reason.isEmpty()},
                                {"reason", orAbsent(outcome.reason)},
                                {"results", results}}));
}

void Comparison::apply(const SeekStep &step)
{
    const QString path = pathOf(step.group, step.partition);
    const Json time = step.target == SeekStep::Target::Message ? m_messageTimes[step.payload]
                                                               : Json("1970-01-01T00:00:00Z");
    const Json body = step.target == SeekStep::Target::End ? object({{"toEnd", true}})
                                                           : object({{"timestamp", time}});
    requireMatch(exchange(200, path + "/seek", body), object({{"success", true}}));
    m_model.seek(step);
}

void Comparison::apply(const PauseStep &step)
{
    exchange(200, pathOf(step.group, step.partition) + (step.pauses ? "/pause" : "/resume"),
             object());
    m_model.pause(step);
}

void Comparison::apply(const LimitStep &step)
{
    exchange(200, pathOf(step.group, {}) + "/settings",
             object({{"maxLeases", step.maxLeases > 0 ? Json(step.maxLeases) : Json(nullptr)}}));
    m_model.limit(step);
}

void Comparison::apply(const ReleaseStep &step)
{
    const char *action = std::array{"retry", "deadLetter", "skip"}.at(std::size_t(step.action));
    exchange(m_model.release(step) ? 200 : 409, pathOf(step.group, step.partition) + "/release",
             object({{"action", action}}));
}

void Comparison::apply(const ExpiryStep &)
{
    m_history << "a second passes";
    m_model.passTime();
}

Response Comparison::send(const QString &path, const Json &body)
{
    const bool second = m_generator.chance(50);
    const ApiClient &broker = *m_brokers.at(second);
    const Response response = body.isMissing() ? broker.get(path) : broker.post(path, body);
    if (m_difference.isEmpty())
        m_history << QString(second ? "B " : "A ") + path + ' '
                         + (body.isMissing() ? "" : body.dump()) + "\n    " + brief(response);
    return response;
}

Json Comparison::exchange(int status, const QString &path, const Json &body)
{
    const Response response = send(path, body);
    require(response.status == status, "expected status " + QString::number(status));
    return response.json();
}

void Comparison::require(bool holds, const QString &otherwise)
{
    if (!holds && m_difference.isEmpty())
        m_difference = otherwise;
}

void Comparison::requireMatch(const Json &actual, const Json &pattern)
{
    const QString mismatch = actual.mismatch(pattern);
    require(mismatch.isEmpty(), mismatch);
}

std::vector<Json> Comparison::render(const std::vector<PushItem> &items) const
{
    std::vector<Json> rendered;
    rendered.reserve(items.size());
    for (const PushItem &item : items)
        rendered.push_back(pushItem(m_queue, item.partition, item.id)
                               .with("payload", item.payload)
                               .with("headers", headersOf(item.isFlagged))
                               .with("ttlSeconds", item.isBrief ? Json(1) : Json()));
    return rendered;
}

std::vector<Json> Comparison::render(const std::vector<AckSet> &sets) const
{
    std::vector<Json> rendered;
    for (const AckSet &set : sets) {
        for (const AckItem &item : set.items) {
            rendered.push_back(object({{"transactionId", item.id},
                                       {"partitionId", m_partitionIds.at(set.partition)},
                                       {"leaseId", orAbsent(set.lease)},
                                       {"consumerGroup", set.group},
                                       {"status", statusWord(item.status)},
                                       {"error", orAbsent(item.error)},
                                       {"delayMs", delayMs(item)}}));
        }
    }
    return rendered;
}

QString Comparison::popPath(const PopStep &step) const
{
    QString path = "pop/queue/" + m_queue;
    if (!step.partition.isEmpty())
        path += "/partition/" + step.partition;
    path += QString("?batch=%1&partitions=%2").arg(step.batch).arg(step.partitions);
    path += step.subscribesToAll ? "&subscriptionMode=all" : "&subscriptionMode=new";
    if (step.group != queueModeGroup)
        path += "&consumerGroup=" + step.group;
    if (step.autoAck)
        path += "&autoAck=true";
    if (step.shortLease)
        path += "&leaseSeconds=1";
    return path;
}

QString Comparison::pathOf(const QString &group, const QString &partition) const
{
    return (group.isEmpty() ? "resources" : "consumer-groups/" + group) + "/queues/" + m_queue
           + (partition.isEmpty() ? QString() : "/partitions/" + partition);
}

void Comparison::checkMessageId(const QueueModel::PushOutcome &outcome, const Json &messageId)
{
    const Json &first = m_messageIds.try_emplace(outcome.payload, messageId).first->second;
    require(isUuidV7(messageId) && messageId == first,
            "expected a message id, and for a duplicate that of the first message");
}

} // namespace laneway::test
