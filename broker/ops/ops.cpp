#include "ops/ops.h"

namespace laneway {
namespace {

constexpr int connections = 4;

} // namespace

OpsContext::OpsContext(Engine &servedEngine, const DatabaseOptions &database,
                       SpoolOptions spoolOptions)
    : engine(servedEngine), spool(std::move(spoolOptions)), pool(database, connections)
{
}

Ops::Ops(Engine &engine) : m_engine(engine)
{
    m_thread.setObjectName("ops");
    m_home.moveToThread(&m_thread);
    m_thread.start();
}

Ops::~Ops()
{
    QMetaObject::invokeMethod(
        &m_home,
        [this, owner = QThread::currentThread()] {
            while (!m_services.empty())
                m_services.pop_back();
            m_context.reset();
            m_home.moveToThread(owner);
        },
        Qt::BlockingQueuedConnection);
    m_thread.quit();
    m_thread.wait();
}

QCoro::Task<> Ops::start(DatabaseOptions database, SpoolOptions spool)
{
    QObject *caller = QAbstractEventDispatcher::instance();
    co_await resumeOn(&m_home);
    m_context = std::make_unique<OpsContext>(m_engine, database, std::move(spool));
    addServices();
    co_await resumeOn(caller);
}

QCoro::Task<> Ops::stop()
{
    QObject *caller = QAbstractEventDispatcher::instance();
    co_await resumeOn(&m_home);
    if (m_context) {
        m_context->background.beginStop();
        m_context->alarms.ringAll();
        co_await m_context->background.idle();
    }
    co_await resumeOn(caller);
}

} // namespace laneway
