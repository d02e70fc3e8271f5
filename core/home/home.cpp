#include "core/home/home.hpp"

#include "core/failure/failure.hpp"
#include "core/home/content_hash.hpp"

#include <linux/magic.h>
#include <pwd.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>

namespace warproom {
namespace {

std::optional<Path> path_variable(const char* name) {
    const char* value = std::getenv(name);
    if (value == nullptr || *value == '\0') {
        return std::nullopt;
    }
    return value;
}

/// A text field of this user's entry in the password database.
std::optional<std::string> account_field(char* passwd::* field) {
    passwd entry{};
    passwd* found = nullptr;
    char strings[16 * 1024];
    if (::getpwuid_r(::geteuid(), &entry, strings, sizeof strings, &found) != 0 || found == nullptr) {
        return std::nullopt;
    }
    return entry.*field;
}

Path user_folder() {
    if (const auto folder = path_variable("HOME")) {
        return *folder;
    }
    if (const auto folder = account_field(&passwd::pw_dir)) {
        return *folder;
    }
    throw Failure(Cause::bad_input, "This user has no home folder. Set HOME or WARPROOM_HOME.");
}

/// One spelling for each folder, because socket names are derived from it.
Path resolve(const Path& folder) {
    std::error_code error;
    const Path absolute = std::filesystem::absolute(folder, error);
    Path resolved = std::filesystem::weakly_canonical(absolute, error);
    if (error) {
        throw system_failure(Cause::bad_input, "Could not use the folder " + folder.string(), error.value());
    }
    return resolved.has_filename() ? resolved : resolved.parent_path();
}

Path xdg_folder(const char* variable, const char* usual) {
    const auto chosen = path_variable(variable);
    return (chosen && chosen->is_absolute() ? *chosen : user_folder() / usual) / "warproom";
}

/// Anyone can make a folder in /var/tmp, so one that is there already must be ours.
Path local_folder() {
    Path folder = make_private_folder("/var/tmp/warproom-" + std::to_string(::geteuid()));
    struct stat status{};
    if (::lstat(folder.c_str(), &status) != 0 || !S_ISDIR(status.st_mode) || status.st_uid != ::geteuid() ||
        (status.st_mode & 077) != 0) {
        throw Failure(Cause::internal, folder.string() + " is not private to this user. Have it removed, or "
                                                         "set WARPROOM_HOME to a folder on a local disk.");
    }
    return folder;
}

} // namespace

Home Home::current() {
    if (const auto root = path_variable(home_variable)) {
        return Home(*root);
    }
    Home home;
    home.settings_ = xdg_folder("XDG_CONFIG_HOME", ".config");
    home.state_ = resolve(xdg_folder("XDG_STATE_HOME", ".local/state"));
    home.cache_ = xdg_folder("XDG_CACHE_HOME", ".cache");
    return home;
}

Home::Home(const Path& root)
    : root_(resolve(root)), settings_(*root_ / "settings"), state_(*root_ / "state"),
      cache_(*root_ / "cache") {}

Path Home::machine_folder() const {
    return root_ ? *root_ / "machine" : "/etc/warproom";
}

Path Home::service_folder(std::string_view service) const {
    return make_private_folder(state_ / service);
}

Home Home::embedded_lab() const {
    return Home(is_on_network_disk(state_) ? local_folder() / content_hash(state_.native())
                                           : state_ / "embedded");
}

std::string Home::socket_name(std::string_view purpose) const {
    return "@warproom/" + content_hash(state_.native()) + "/" + std::string(purpose);
}

std::string Home::agent_socket() const {
    return root_ ? socket_name("agent") : "@warproom/agent";
}

bool is_on_network_disk(const Path& path) {
    constexpr std::uint32_t lustre = 0x0BD00BD0;
    constexpr std::uint32_t gpfs = 0x47504653;
    constexpr std::uint32_t beegfs = 0x19830326;
    constexpr std::array<std::uint32_t, 10> network_disks{NFS_SUPER_MAGIC,
                                                          SMB_SUPER_MAGIC,
                                                          CIFS_SUPER_MAGIC,
                                                          SMB2_SUPER_MAGIC,
                                                          AFS_SUPER_MAGIC,
                                                          AFS_FS_MAGIC,
                                                          CEPH_SUPER_MAGIC,
                                                          lustre,
                                                          gpfs,
                                                          beegfs};
    struct statfs disk{};
    if (::statfs(path.c_str(), &disk) != 0) {
        return path.has_relative_path() && is_on_network_disk(path.parent_path());
    }
    return std::ranges::count(network_disks, static_cast<std::uint32_t>(disk.f_type)) != 0;
}

std::string unix_user_name() {
    return account_field(&passwd::pw_name).value_or("user" + std::to_string(::geteuid()));
}

} // namespace warproom
