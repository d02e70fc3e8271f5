#pragma once

#include "core/home/settings.hpp"
#include "core/process/process.hpp"

namespace warproom {

/// Reads a service's output until it says that it is ready. Throws Failure if it does not.
void await_ready(Process& process, const std::string& service);

/// The embedded lab's hub, node and agent, on loopback. They end with this object, or with this process.
class EmbeddedServices {
public:
    explicit EmbeddedServices(Home lab) : lab_(std::move(lab)) {}
    ~EmbeddedServices();

    /// Starts those that are not running, and returns once all serve. Throws Failure if one cannot.
    void start_missing();
    /// One of these becomes readable when a service has ended.
    std::vector<int> exit_descriptors() const;
    /// Whether the hub knows of a run in progress.
    bool is_busy() const;

private:
    Process start(const std::string& service, std::vector<std::string> arguments) const;
    void start_hub();
    void await_devices() const;
    void start_machines();
    SignIn sign_in() const;

    Home lab_;
    std::optional<Process> hub_;
    std::optional<Process> node_;
    std::optional<Process> agent_;
};

} // namespace warproom
