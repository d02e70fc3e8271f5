#include "server/machine/this_computer.hpp"

#include "core/process/descriptor.hpp"
#include "core/protocol/secret.hpp"

#include <linux/ethtool.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <net/if_arp.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <cstring>
#include <fstream>

namespace warproom {
namespace {

constexpr std::size_t most_cards = 32;
constexpr std::uint32_t longest_address = 32;

std::string first_line(const Path& file) {
    std::string line;
    std::getline(std::ifstream(file), line);
    return line;
}

/// Empty for one of zeros, which stands for none.
std::string address_text(const void* bytes) {
    const std::string text = to_hex({static_cast<const std::byte*>(bytes), ETH_ALEN});
    return text.find_first_not_of('0') == std::string::npos ? "" : text;
}

/// Asks the kernel, and not /sys, which may show the cards of another network namespace.
class Card {
public:
    Card(const Descriptor& socket, const char* name) : socket_(socket) {
        std::strncpy(request_.ifr_name, name, IFNAMSIZ - 1);
    }

    std::string present_address() {
        const bool is_ethernet = ask(SIOCGIFHWADDR) && request_.ifr_hwaddr.sa_family == ARPHRD_ETHER;
        return is_ethernet ? address_text(request_.ifr_hwaddr.sa_data) : "";
    }

    /// Its maker's, whatever bonding or Wi-Fi privacy have made of it. Bridges and tunnels have none.
    std::string permanent_address() {
        alignas(ethtool_perm_addr) char answer[sizeof(ethtool_perm_addr) + longest_address]{};
        ethtool_perm_addr header{.cmd = ETHTOOL_GPERMADDR, .size = longest_address};
        std::memcpy(answer, &header, sizeof header);
        request_.ifr_data = answer;
        return ask(SIOCETHTOOL) ? address_text(answer + sizeof header) : "";
    }

    /// A dongle goes from PC to PC, and servers' management ports often share one address.
    bool is_on_usb() {
        ethtool_drvinfo driver{.cmd = ETHTOOL_GDRVINFO};
        request_.ifr_data = reinterpret_cast<char*>(&driver);
        return ask(SIOCETHTOOL) && std::string_view(driver.bus_info).starts_with("usb");
    }

private:
    bool ask(unsigned long question) { return ::ioctl(socket_.get(), question, &request_) == 0; }

    const Descriptor& socket_;
    ifreq request_{};
};

std::optional<std::string> read_board() {
    // Only root may read it, so systemd hands the service a copy.
    const char* credentials = std::getenv("CREDENTIALS_DIRECTORY");
    const std::string id =
        first_line(credentials != nullptr ? Path(credentials) / "board" : "/sys/class/dmi/id/product_uuid");
    const bool is_placeholder =
        id.find_first_not_of("0f-") == std::string::npos || id == "03000200-0400-0500-0006-000700080009";
    return is_placeholder ? std::nullopt : std::optional(id);
}

} // namespace

std::string short_host_name() {
    char name[HOST_NAME_MAX + 1]{};
    ::gethostname(name, HOST_NAME_MAX);
    return {name, std::strcspn(name, ".")};
}

Hardware read_hardware() {
    std::vector<std::string> built_in;
    std::vector<std::string> others;
    const Descriptor socket(::socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0));
    struct if_nameindex* names = ::if_nameindex();
    for (const auto* entry = names; entry != nullptr && entry->if_name != nullptr; ++entry) {
        Card card(socket, entry->if_name);
        if (const std::string present = card.present_address(); !present.empty()) {
            const std::string permanent = card.permanent_address();
            permanent.empty() || card.is_on_usb() ? others.push_back(present) : built_in.push_back(permanent);
        }
    }
    if (names != nullptr) {
        ::if_freenameindex(names);
    }
    Hardware hardware{
        .board = read_board(), .cards = built_in.empty() ? others : built_in, .is_virtual = built_in.empty()};
    std::ranges::sort(hardware.cards);
    hardware.cards.resize(std::min(hardware.cards.size(), most_cards));
    return hardware;
}

std::string instance_of(const Path& lock_file) {
    struct stat file{};
    ::stat(lock_file.c_str(), &file);
    const std::string boot = first_line("/proc/sys/kernel/random/boot_id");
    return (boot.empty() ? random_secret() : boot) + "/" + std::to_string(file.st_dev) + "/" +
           std::to_string(file.st_ino);
}

} // namespace warproom
