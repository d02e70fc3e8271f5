#pragma once

#include "core/home/services.hpp"

#include <functional>
#include <memory>
#include <vector>

namespace warproom::setup {

using Flags = std::vector<std::string>;

/// What keeps a "hub", "node" or "agent" running. Its members throw Failure.
class Keeper {
public:
    Keeper(const Keeper&) = delete;
    Keeper& operator=(const Keeper&) = delete;
    virtual ~Keeper() = default;

    const std::string& service() const { return service_; }

    /// Whether it is systemd, and not a process of this user's that ends with the machine.
    virtual bool starts_at_boot() const = 0;
    /// False in a root that is being installed, and has not booted.
    virtual bool can_start() const = 0;
    /// The service's own folder, and for the hub the home around it. Use them within `as_service`.
    virtual Path folder() const = 0;
    virtual Home home() const = 0;
    /// With the rights of the service's user, who must own what is written there.
    virtual void as_service(const std::function<void()>& work) const = 0;

    Flags flags() const;
    void keep_flags(const Flags& flags) const;

    /// Makes its user and folder, and has it start at boot. Says whether it did so before.
    virtual bool enable() = 0;
    virtual bool is_running() = 0;
    /// With the flags that are kept. It does not wait until the service is ready.
    virtual void restart() = 0;
    /// For good, but its state stays.
    virtual void stop() = 0;
    /// What it has logged since `restart`.
    virtual std::string log() const = 0;
    /// How a person reads its log.
    virtual std::string log_command() const = 0;

protected:
    Keeper(std::string service, Path flags_file)
        : service_(std::move(service)), flags_file_(std::move(flags_file)) {}

private:
    std::string service_;
    Path flags_file_;
};

/// Whether this installation has a unit for the service, this machine has systemd, and no WARPROOM_HOME is
/// set.
bool suits_systemd(const std::string& service);
/// For root.
std::unique_ptr<Keeper> make_systemd_keeper(const std::string& service);
std::unique_ptr<Keeper> make_background_keeper(const std::string& service);

} // namespace warproom::setup
