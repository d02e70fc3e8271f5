#pragma once

#include "core/process/descriptor.hpp"

#include <map>
#include <string>
#include <vector>

namespace warproom {

/// Hosts in network namespaces of their own, joined by a bridge inside the first. Nothing is added to the
/// machine's own network, and there is no route out. Its members throw Failure.
class TestNetwork {
public:
    /// While this lives, the calling thread is on a host, and so is any socket, thread or process it makes.
    class Visit {
    public:
        explicit Visit(const Descriptor& host);
        Visit(Visit&&) = default;
        ~Visit();

    private:
        Descriptor before_;
    };

    /// Empty when namespaces, bridges and links can be made here; otherwise why not.
    static std::string obstacle();

    explicit TestNetwork(const std::vector<std::string>& hosts);

    std::string address(const std::string& host) const { return hosts_.at(host).address; }
    [[nodiscard]] Visit visit(const std::string& host) const { return Visit(hosts_.at(host).space); }

    /// As a pulled cable at the switch: packets vanish, and no connection is told.
    void set_plugged(const std::string& host, bool plugged) const;
    /// As a new DHCP lease: the old address is gone, under whatever was using it.
    void change_address(const std::string& host);

private:
    struct Host {
        Descriptor space;
        std::string address;
    };

    std::string switch_;
    std::map<std::string, Host> hosts_;
    int leases_ = 0;
};

} // namespace warproom
