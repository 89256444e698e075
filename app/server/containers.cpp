#include "server/containers.h"

#include <QDeadlineTimer>
#include <QNetworkInterface>
#include <QRegularExpression>

#include <mutex>

namespace laneway {
namespace {

using namespace std::chrono_literals;

/// The addresses of this machine, and the subnets of its container bridges. Bridges come and go
/// with compose projects, so the list is kept only for a moment.
class LocalNetworks
{
public:
    bool contains(const QHostAddress &peer)
    {
        const std::scoped_lock lock(m_mutex);
        if (m_freshness.hasExpired())
            refresh();
        return std::ranges::any_of(m_subnets,
                                   [&](const auto &subnet) { return peer.isInSubnet(subnet); });
    }

private:
    void refresh()
    {
        constexpr int oneAddress = 32;
        m_subnets.clear();
        for (const QNetworkInterface &interface : QNetworkInterface::allInterfaces()) {
            const bool isBridge = isContainerBridge(interface.name());
            for (const QNetworkAddressEntry &entry : interface.addressEntries()) {
                if (entry.ip().protocol() == QAbstractSocket::IPv4Protocol)
                    m_subnets.emplace_back(entry.ip(),
                                           isBridge ? entry.prefixLength() : oneAddress);
            }
        }
        m_freshness.setRemainingTime(1s);
    }

    std::mutex m_mutex;
    QDeadlineTimer m_freshness;
    std::vector<std::pair<QHostAddress, int>> m_subnets;
};

} // namespace

bool isContainerBridge(const QString &interfaceName)
{
    // Docker names a network's bridge after its id. A name such as br0 or br-lan is the LAN's.
    static const QRegularExpression bridge(QRegularExpression::anchoredPattern(
        "(docker|podman|cni-podman|cni|nerdctl|lxcbr|lxdbr|incusbr)[0-9]+|br-[0-9a-f]{12}"));
    return bridge.match(interfaceName).hasMatch();
}

void admitLocalContainers(HttpOptions &options)
{
    options.address = QHostAddress::AnyIPv4;
    // Docker's and Podman's names for the machine, and their default gateways.
    for (const char *host :
         {"host.docker.internal", "host.containers.internal", "172.17.0.1", "10.88.0.1"})
        options.allowedHosts.emplace_back(host);
    options.isLocalPeer = [networks = std::make_shared<LocalNetworks>()](const std::string &text) {
        const QHostAddress peer(QString::fromStdString(text));
        return peer.isLoopback() || networks->contains(peer);
    };
}

} // namespace laneway
