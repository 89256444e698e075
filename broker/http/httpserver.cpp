#include "http/httpserver.h"

#include "http/acceptor.h"
#include "http/worker.h"

#include <QCoroFuture>

namespace laneway {

struct HttpServer::Private {
    Private(HttpOptions options, Handler handler) : service{std::move(options), std::move(handler)}
    {
    }

    // Each member uses those above it, and so is destroyed before them.
    Service service;
    std::vector<std::unique_ptr<Worker>> workers;
    Acceptor acceptor;
};

HttpServer::HttpServer(HttpOptions options, Handler handler)
    : d(std::make_unique<Private>(std::move(options), std::move(handler)))
{
    // Qt's only public way to give new threads its plain event dispatcher, which is much faster
    // than GLib's. A program that sets this before it starts any thread avoids the write.
    if (qEnvironmentVariableIsEmpty("QT_NO_GLIB"))
        qputenv("QT_NO_GLIB", "1");
}

HttpServer::~HttpServer() = default;

Result<std::uint16_t> HttpServer::listen()
{
    if (d->service.options.usesTls()) {
        if (const Result<> loaded = d->service.certificate.load(d->service.options); !loaded)
            return loaded.error();
    }
    return d->acceptor.listen(d->service.options.address, d->service.options.port);
}

void HttpServer::start()
{
    Q_ASSERT(d->workers.empty() && d->acceptor.socket() != -1);
    for (int i = 0; i < std::max(d->service.options.threads, 1); ++i) {
        d->workers.push_back(std::make_unique<Worker>(d->service, d->acceptor.socket(),
                                                      QStringLiteral("http-%1").arg(i)));
    }
    d->acceptor.start([&workers = d->workers](qintptr socket) {
        (*std::ranges::min_element(workers, {}, &Worker::load))->adopt(socket);
    });
}

QCoro::Task<> HttpServer::drain(std::chrono::milliseconds patience)
{
    // From the acceptor's thread, so that it follows the last socket handed to each worker.
    d->acceptor.close([&workers = d->workers, patience] {
        for (const auto &worker : workers)
            worker->drain(patience);
    });

    std::vector<QFuture<void>> futures;
    for (const auto &worker : d->workers)
        futures.push_back(worker->drained());
    for (const QFuture<void> &future : futures)
        co_await future;
}

void HttpServer::reloadCertificates()
{
    ServerCertificate::reloadAll();
}

} // namespace laneway
