#pragma once

#include "core/home/files.hpp"

namespace warproom {

inline constexpr const char* home_variable = "WARPROOM_HOME";

/// Where one user's settings, state and cache are. Folders are made when something is written to them.
class Home {
public:
    /// WARPROOM_HOME, or else the XDG folders.
    static Home current();
    /// What `current` gives when WARPROOM_HOME is `root`.
    explicit Home(const Path& root);

    /// Empty for the XDG folders.
    const std::optional<Path>& root() const { return root_; }
    const Path& settings_folder() const { return settings_; }
    const Path& state_folder() const { return state_; }
    const Path& cache_folder() const { return cache_; }
    /// Settings for every user of this machine: /etc/warproom, or a folder under `root`.
    Path machine_folder() const;

    /// The private folder of the "hub", "node" or "agent", made if it is missing.
    Path service_folder(std::string_view service) const;

    /// The embedded lab is a home of its own, always on a local disk. Its services are started with
    /// WARPROOM_HOME set to that, so their state and sign-in never mix with those of a real lab.
    Home embedded_lab() const;

    /// An abstract Unix socket name ("@...") of this home alone, short however long the home's path is.
    /// Any local user can connect to it, so check the peer where that matters.
    std::string socket_name(std::string_view purpose) const;
    /// This home's when it has a `root`; otherwise one for the machine.
    std::string agent_socket() const;

private:
    Home() = default;

    std::optional<Path> root_;
    Path settings_;
    Path state_;
    Path cache_;
};

/// Whether `path`, or the nearest folder above it that exists, is on NFS, SMB or the like.
bool is_on_network_disk(const Path& path);

/// The Unix user's login name, or "user" and the number where the system knows none.
std::string unix_user_name();

} // namespace warproom
