#include "testserver.h"

#include <QAbstractEventDispatcher>
#include <QThread>
#include <QTimer>

namespace laneway::test {

namespace {

/// Awaits a timer that may not have started yet. QCoro 0.8 awaits only a running one, and reads a
/// null pointer when it awaits the timeout signal itself.
struct Timeout : std::suspend_always {
    QTimer &timer;

    void await_suspend(std::coroutine_handle<> waiter) const
    {
        timer.callOnTimeout([waiter] { waiter.resume(); });
    }
};

HttpOptions onFreePort(HttpOptions options)
{
    options.port = 0;
    return options;
}

std::string describe(const Request &request)
{
    std::string text = request.method + "\npeer " + request.peerAddress + "\n";
    for (const std::string &part : request.path)
        text += "/" + part + "\n";
    for (const auto &[name, value] : request.query)
        text += "?" + name + "=" + value + "\n";
    for (const auto &[name, value] : request.headers)
        text += name + ": " + value + "\n";
    return text;
}

Reply answer(Request request)
{
    const std::string &route = request.path.front();
    const int number = std::stoi(std::string(request.parameter("n").value_or("0")));
    if (route == "throw")
        throw std::runtime_error("secret detail");
    if (route == "bytes")
        return {.body = std::string(std::size_t(number), 'x'),
                .isRepeatable = request.parameter("repeatable").has_value()};
    if (route == "status")
        return Reply::json("{}", number);
    if (route == "header")
        return {.body = "{}", .headers = request.query};
    if (route == "request")
        return {.body = describe(request)};
    if (route == "thread") {
        return {.body = QThread::currentThread()->objectName().toStdString() + " "
                        + QAbstractEventDispatcher::instance()->objectName().toStdString()};
    }
    return {.body = request.body.empty() ? request.path.back() : std::move(request.body)};
}

} // namespace

TestServer::TestServer(HttpOptions options)
    : m_http(onFreePort(std::move(options)),
             [this](Request request) { return handle(std::move(request)); })
{
    const auto port = m_http.listen();
    if (!port)
        qFatal("%s", port.error().message.c_str());
    m_port = *port;
    m_http.start();
}

QCoro::Task<Reply> TestServer::handle(Request request)
{
    ++m_calls;
    if (const auto bytes = request.parameter("room")) {
        const std::size_t wanted = std::stoul(std::string(*bytes));
        co_await request.awaitRoom(wanted);
    }
    const std::string &last = request.path.back();
    if (last == "wait" || last == "stubborn" || last == "later")
        co_await wait(request.hangUp, last != "stubborn");
    co_return answer(std::move(request));
}

QCoro::Task<> TestServer::wait(std::stop_token hangUp, bool endsOnHangUp)
{
    QTimer wake;
    wake.setSingleShot(true);
    connect(this, &TestServer::release, &wake, qOverload<>(&QTimer::start));
    const std::stop_callback onHangUp(hangUp, [&] {
        if (QThread::currentThread() == wake.thread())
            ++m_hangUps;
        if (endsOnHangUp)
            wake.start();
    });
    ++m_waiting;
    const Timeout timeout{{}, wake};
    co_await timeout;
    --m_waiting;
}

} // namespace laneway::test
