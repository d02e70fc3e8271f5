#include "server/hub/addresses.hpp"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <net/if.h>

#include <fstream>
#include <sstream>

namespace warproom {
namespace {

std::string default_interface() {
    std::ifstream routes("/proc/net/route");
    for (std::string line; std::getline(routes, line);) {
        std::string interface;
        std::string destination;
        std::istringstream(line) >> interface >> destination;
        if (destination == "00000000") {
            return interface;
        }
    }
    return "";
}

} // namespace

bool is_loopback(const std::string& address) {
    return address.starts_with("127.") || address == "::1" || address == "localhost";
}

bool is_wildcard(const std::string& address) {
    return address == "0.0.0.0" || address == "::";
}

std::string outward_address() {
    // A GPU server often has Docker's bridge too, which no other machine can reach.
    const std::string preferred = default_interface();
    std::string best = "127.0.0.1";
    ifaddrs* all = nullptr;
    if (::getifaddrs(&all) != 0) {
        return best;
    }
    for (const ifaddrs* entry = all; entry != nullptr; entry = entry->ifa_next) {
        if (entry->ifa_addr == nullptr || entry->ifa_addr->sa_family != AF_INET ||
            (entry->ifa_flags & (IFF_UP | IFF_LOOPBACK)) != IFF_UP) {
            continue;
        }
        char text[INET_ADDRSTRLEN];
        ::inet_ntop(AF_INET, &reinterpret_cast<const sockaddr_in*>(entry->ifa_addr)->sin_addr, text,
                    sizeof text);
        if (entry->ifa_name == preferred) {
            best = text;
            break;
        }
        if (is_loopback(best)) {
            best = text;
        }
    }
    ::freeifaddrs(all);
    return best;
}

std::string url_of(const std::string& host, int port) {
    const bool ipv6 = host.find(':') != std::string::npos;
    return "https://" + (ipv6 ? "[" + host + "]" : host) + ":" + std::to_string(port);
}

} // namespace warproom
