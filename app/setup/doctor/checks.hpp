#pragma once

#include "app/lab_access/lab_access.hpp"

#include <map>

namespace warproom::setup {

struct Finding {
    enum class State { passed, warning, failed, skipped };

    State state = State::passed;
    std::string detail;
    std::string remedy;          ///< for every warning and failure
    std::optional<double> value; ///< in seconds, or bytes a second
};

inline Finding passed(std::string detail, std::optional<double> value = {}) {
    return {Finding::State::passed, std::move(detail), {}, value};
}
inline Finding warning(std::string detail, std::string remedy, std::optional<double> value = {}) {
    return {Finding::State::warning, std::move(detail), std::move(remedy), value};
}
inline Finding failed(std::string detail, std::string remedy, std::optional<double> value = {}) {
    return {Finding::State::failed, std::move(detail), std::move(remedy), value};
}
inline Finding skipped(std::string detail) {
    return {Finding::State::skipped, std::move(detail)};
}

/// What the checks share. Each fact is found out when a check first needs it, so any check can run alone.
class Examination {
public:
    /// A PC of a lab only forwards calls. A machine that has joined nothing may yet become a server.
    enum class Duty { server, own_lab, none };

    /// How far one gets towards the hub.
    struct Contact {
        std::optional<HubAddress> hub;
        std::optional<LabAccess> access; ///< empty when nobody is signed in
        std::optional<Failure> failure;
        std::optional<api::Identity> identity;
        double ahead_s = 0; ///< this machine's clock, of the hub's
    };

    /// The run of the bundled probe.
    struct Trial {
        std::optional<Finding> obstacle; ///< why there was none
        std::string device;
        std::map<std::string, double> figures;
        std::string errors;
    };

    explicit Examination(DevicePreference device) : device_(device) {}

    const Home& home() const { return home_; }
    Duty duty() const;
    const Contact& contact();
    /// Empty unless the hub takes this user's sign-in.
    const std::optional<api::Lab>& lab();
    /// Throws Failure as a run would be refused.
    api::BuildTarget target();
    const Trial& trial();

private:
    std::optional<HubAddress> node_hub() const;

    Home home_ = Home::current();
    DevicePreference device_;
    std::optional<Contact> contact_;
    std::optional<api::Lab> lab_;
    std::optional<Trial> trial_;
};

Finding check_toolkit(Examination& examination);
Finding check_driver(Examination& examination);
Finding check_sandbox(Examination& examination);

Finding check_hub(Examination& examination);
Finding check_certificate(Examination& examination);
Finding check_sign_in(Examination& examination);
Finding check_agent(Examination& examination);
Finding check_clock(Examination& examination);
Finding check_device(Examination& examination);
Finding check_server(Examination& examination);
Finding check_kernel(Examination& examination);
Finding check_round_trip(Examination& examination);
Finding check_bandwidth(Examination& examination);

/// A driver may hang or crash, so a process of its own asks it, and prints what it learns.
inline constexpr std::string_view ask_driver_command = "ask-driver";
int ask_driver();

/// Its first line that is not empty, without a program's name before it.
std::string first_line(const std::string& text);

} // namespace warproom::setup
