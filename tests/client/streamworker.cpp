// The process that tst_streams.cpp kills. Usage: stream_worker URL QUEUE

#include <laneway/stream.h>

#include <csignal>
#include <sys/prctl.h>

using namespace laneway::client;
using namespace std::chrono_literals;

int main(int argc, char **argv)
{
    if (argc != 3 || prctl(PR_SET_PDEATHSIG, SIGKILL) != 0)
        return 2;
    const Client client(argv[1]);
    const std::string queue = argv[2];

    const auto run = [&](const std::string &kind, const WindowedStream &windows) {
        const auto describe = [kind](const Record &result) {
            return Json::array({Json(kind), Json(result.partition), Json(result.key),
                                result.windowStart.time_since_epoch().count(), result.value});
        };
        const auto append = [](const Json &soFar, const Record &record) {
            return Json(soFar.asString() + record.value["n"].text() + ';');
        };
        return StreamRunner(client,
                            windows.reduce(Json(""), append).map(describe).to(queue + ".out"),
                            {.name = queue + kind,
                             .batch = 6,
                             .partitions = 2,
                             .leaseTime = 1s,
                             .wait = 0s,
                             .onError = [](const Error &) {}});
    };
    const Stream keyed = Stream::from(queue).keyBy("key");
    const WindowOptions byEvent{
        .eventTime = "at", .allowedLateness = 30ms, .idleAfter = 0s, .idleFlush = 20ms};
    StreamRunner sliding = run("sliding", keyed.sliding(100ms, 50ms, byEvent));
    const StreamRunner session = run("session", keyed.session(25ms, byEvent));
    const StreamRunner tumbling = run("tumbling", keyed.tumbling(10ms, {.idleFlush = 20ms}));
    sliding.wait();
}
