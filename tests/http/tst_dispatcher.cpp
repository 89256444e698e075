#include "http/eventdispatcher.h"
#include "support/testmain.h"

#include <QAbstractEventDispatcher>
#include <QSemaphore>
#include <QSocketNotifier>
#include <QTest>
#include <QThread>
#include <QTimer>

#include <sys/socket.h>
#include <unistd.h>

using namespace laneway;
using namespace std::chrono_literals;

namespace {

struct SocketPair {
    SocketPair() { ::socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends.data()); }
    ~SocketPair()
    {
        for (const int end : ends)
            ::close(end);
    }

    bool ring() const { return ::write(ends[1], "x", 1) == 1; }

    std::array<int, 2> ends{-1, -1};
};

/// Counts its activations.
struct Watcher : QSocketNotifier {
    explicit Watcher(const SocketPair &pair, Type type = Read) : QSocketNotifier(pair.ends[0], type)
    {
        connect(this, &QSocketNotifier::activated, [this] { ++count; });
    }

    int count = 0;
};

void turn(QEventLoop::ProcessEventsFlags flags = QEventLoop::AllEvents)
{
    QAbstractEventDispatcher::instance()->processEvents(flags);
}

} // namespace

/// Each test also runs on Qt's own dispatcher, which shows that it asks for Qt's behaviour.
class DispatcherTest : public QObject
{
    Q_OBJECT

    static void onThread(const std::function<void()> &test)
    {
        QFETCH_GLOBAL(bool, isOurs);
        const std::unique_ptr<QThread> thread(QThread::create(test));
        if (isOurs)
            useScalableDispatcher(*thread);
        thread->start();
        thread->wait();
    }

private Q_SLOTS:
    void initTestCase_data()
    {
        qputenv("QT_NO_GLIB", "1");
        QTest::addColumn<bool>("isOurs");
        QTest::newRow("ours") << true;
        QTest::newRow("Qt's") << false;
    }

    void aNotifierFiresWhileItsSocketIsReadyAndItIsEnabled()
    {
        onThread([] {
            const SocketPair pair;
            Watcher reader(pair);
            Watcher writer(pair, QSocketNotifier::Write);
            turn();
            QCOMPARE(std::pair(reader.count, writer.count), std::pair(0, 1));
            writer.setEnabled(false);
            QVERIFY(pair.ring());
            turn();
            turn();
            turn(QEventLoop::ExcludeSocketNotifiers);
            QCOMPARE(std::pair(reader.count, writer.count), std::pair(2, 1));
            reader.setEnabled(false);
            turn();
            reader.setEnabled(true);
            turn();
            QCOMPARE(reader.count, 3);
        });
    }

    void aSocketReplacedInMidTurnInheritsNoEvents()
    {
        onThread([] {
            std::array<std::optional<SocketPair>, 2> pairs;
            std::array<std::optional<Watcher>, 2> watchers;
            std::size_t replaced = 0;
            for (const std::size_t own : {0U, 1U}) {
                QVERIFY(pairs[own].emplace().ring());
                connect(&watchers[own].emplace(*pairs[own]), &QSocketNotifier::activated, [&, own] {
                    watchers[own]->setEnabled(false);
                    replaced = 1 - own;
                    watchers[replaced].reset();
                    watchers[replaced].emplace(pairs[replaced].emplace());
                });
            }
            turn();
            QCOMPARE(watchers[replaced]->count, 0);
            QVERIFY(pairs[replaced]->ring());
            turn();
            QCOMPARE(watchers[replaced]->count, 1);
        });
    }

    void timersFireInOrderAndNeverEarly()
    {
        onThread([] {
            QEventLoop loop;
            QList<int> fired;
            QElapsedTimer clock;
            clock.start();
            QTimer stopped;
            stopped.callOnTimeout([&] { fired.append(-1); });
            stopped.start(10min);
            QVERIFY(stopped.remainingTime() > 500'000);
            stopped.stop();
            for (const int delay : {1, 15, 30}) {
                QTimer::singleShot(delay, Qt::PreciseTimer, &loop, [&, delay] {
                    fired.append(clock.elapsed() >= delay ? delay : -delay);
                    if (fired.size() == 3)
                        loop.quit();
                });
            }
            auto doomed = std::make_unique<QObject>();
            doomed->startTimer(0);
            QCOMPARE(QAbstractEventDispatcher::instance()->registeredTimers(doomed.get()).size(),
                     1);
            doomed.reset();
            loop.exec();
            QCOMPARE(fired, QList<int>({1, 15, 30}));
        });
    }

    void aRepeatingTimerNeitherStarvesSocketsNorEntersItself()
    {
        onThread([] {
            const SocketPair pair;
            const Watcher reader(pair);
            QVERIFY(pair.ring());
            QTimer timer;
            int beats = 0;
            int depth = 0;
            int deepest = 0;
            timer.callOnTimeout([&] {
                deepest = std::max(deepest, ++depth);
                if (++beats == 1)
                    turn();
                --depth;
            });
            timer.start(0);
            while (beats < 5)
                turn(QEventLoop::WaitForMoreEvents);
            QCOMPARE(deepest, 1);
            QVERIFY(reader.count >= beats);
        });
    }

    void noPostedEventIsMissedAndAnIdleLoopSleeps()
    {
        QFETCH_GLOBAL(bool, isOurs);
        QThread thread;
        if (isOurs)
            useScalableDispatcher(thread);
        QObject receiver;
        receiver.moveToThread(&thread);
        thread.start();
        const auto stop = qScopeGuard([&] {
            thread.quit();
            thread.wait();
        });
        QSemaphore done;
        for (int i = 0; i < 2000; ++i) {
            QMetaObject::invokeMethod(&receiver, [&] { done.release(); });
            QVERIFY(done.tryAcquire(1, 20'000));
        }

        const auto turns = std::make_shared<std::atomic<int>>(0);
        connect(thread.eventDispatcher(), &QAbstractEventDispatcher::awake, [turns] { ++*turns; });
        QThread::msleep(30);
        QVERIFY(*turns < 5);
    }
};

LANEWAY_SUITE(DispatcherTest)
#include "tst_dispatcher.moc"
