#pragma once

#include "engine/engine.h"
#include "engine/support/alarms.h"
#include "engine/support/tasks.h"
#include "ops/spool/spooloptions.h"

#include <memory>
#include <typeindex>
#include <unordered_map>

namespace laneway {

/// What the services of one broker share. It lives on their thread.
struct OpsContext {
    OpsContext(Engine &servedEngine, const DatabaseOptions &database, SpoolOptions spoolOptions);

    Engine &engine;
    const SpoolOptions spool;
    /// For work that nobody waits on, so that it takes no connection from a request.
    Pool pool;
    Alarms alarms;
    /// A service's loops are added here, and end when it is stopping.
    Background background;
    /// On the services' thread: other threads reach a service through runOn(&home, ...).
    QObject home;
};

/// The services that work for operators in the background, such as the survey of the cell and
/// stored operations. They have a thread of their own, so that they never delay a message.
class Ops
{
public:
    explicit Ops(Engine &engine);
    ~Ops();

    /// Only after the engine has started.
    QCoro::Task<> start(DatabaseOptions database, SpoolOptions spool);
    QCoro::Task<> stop();

    /// Only once started. Each service says which of its members other threads may call.
    template <typename Service>
    [[nodiscard]] Service &service() const
    {
        return *static_cast<Service *>(m_byType.at(typeid(Service)));
    }

private:
    /// Makes a service from the context and any others that it needs.
    template <typename Service, typename... Needed>
    void add()
    {
        auto made = std::make_shared<Service>(*m_context, service<Needed>()...);
        m_byType[typeid(Service)] = made.get();
        m_services.push_back(std::move(made));
    }
    void addServices();

    Engine &m_engine;
    QThread m_thread;
    QObject m_home;
    std::unique_ptr<OpsContext> m_context;
    std::vector<std::shared_ptr<void>> m_services;
    std::unordered_map<std::type_index, void *> m_byType;
};

} // namespace laneway
