// The checks of the way from this machine to the hub, and on to a device.

#include "app/setup/doctor/checks.hpp"
#include "core/protocol/upkeep/routes.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <sstream>

namespace warproom::setup {
namespace {

constexpr double close_clocks_s = 10;
constexpr double far_clocks_s = 300;
/// A wired campus network takes well under a millisecond, and carries about 110 MB/s.
constexpr double slow_round_trip_s = 0.005;
constexpr double slow_bytes_per_s = 40e6;

std::string address_of(const HubAddress& hub) {
    return hub.host + ":" + std::to_string(hub.port);
}

std::string rounded(double value, const char* unit) {
    char text[48];
    std::snprintf(text, sizeof text, "%.*f %s", value < 1 ? 2 : value < 10 ? 1 : 0, value, unit);
    return text;
}

bool failed_by(const Examination::Contact& contact, Cause cause) {
    return contact.failure && contact.failure->cause() == cause;
}

/// Whether the hub itself has spoken, if only to ask for a sign-in.
bool has_answered(const Examination::Contact& contact) {
    return contact.identity || (contact.hub && failed_by(contact, Cause::not_signed_in));
}

/// What the run said last but for the probe's own complaint, which only repeats CUDA's code.
std::string reason_of(const Examination::Trial& trial) {
    std::string reason;
    std::istringstream lines(trial.errors);
    for (std::string line; std::getline(lines, line);) {
        reason = line.starts_with("warproom: ") || reason.empty() ? line : reason;
    }
    return first_line(reason);
}

/// Empty when the trial got as far as `stage`. Only the first check that it failed tells why.
std::optional<Finding> short_of(const Examination::Trial& trial, const char* stage, const char* needs) {
    if (trial.obstacle) {
        return skipped(trial.obstacle->detail);
    }
    return trial.figures.contains(stage) ? std::nullopt : std::optional(skipped(needs));
}

/// Only a warning: enrolled machines go by the hub's own key, which never expires.
std::optional<Finding> examine_institutions(const LabAccess& access) {
    const api::Certificates held = access.client().call(api::GetCertificate{});
    const std::string remedy = "The admin must get a new one, and run 'warproom certificate use CHAIN KEY'. "
                               "Enrolled machines work meanwhile.";
    if (held.problem) {
        return warning(*held.problem, remedy);
    }
    if (!held.institution || !held.institution->expires ||
        *held.institution->expires > held.now + certificate_warning_s) {
        return std::nullopt;
    }
    const double days = (*held.institution->expires - held.now) / (24 * 3600);
    return warning("The institution's certificate on the hub " +
                       (days > 0 ? "expires in " + rounded(days, "days.") : "has expired."),
                   remedy);
}

} // namespace

Finding check_hub(Examination& examination) {
    const auto& contact = examination.contact();
    if (!contact.hub && !contact.failure) {
        return skipped("Only root can read which lab this server has joined. Run 'sudo warproom doctor'.");
    }
    if (!contact.hub) {
        return failed(contact.failure->what(),
                      failed_by(contact, Cause::bad_input)
                          ? "Mend that file, and run this again."
                          : "Join a lab with 'warproom login CODE' or 'warproom setup'. A lab of your own "
                            "needs the packages warproom-hub and warproom-node.");
    }
    if (failed_by(contact, Cause::protocol)) {
        return failed(contact.failure->what(), "Install the same version of Warproom here and on the hub.");
    }
    if (contact.failure && !has_answered(contact) && !failed_by(contact, Cause::wrong_certificate)) {
        return failed(
            contact.failure->what(),
            "On the hub, run 'sudo warproom setup hub', which starts it. Let TCP port " +
                std::to_string(contact.hub->port) + " of " + contact.hub->host +
                " through the firewalls between. If the hub has moved, ask the admin for a new code.");
    }
    return passed(contact.access && contact.access->is_embedded()
                      ? "Your own lab is running, on this machine."
                  : has_answered(contact) ? "The hub answers at " + address_of(*contact.hub) + "."
                                          : "A server answers at " + address_of(*contact.hub) + ".");
}

Finding check_certificate(Examination& examination) {
    const auto& contact = examination.contact();
    if (failed_by(contact, Cause::wrong_certificate)) {
        return failed(contact.failure->what(),
                      "If the hub was set up anew, restore its backup, or join again with a new code. If "
                      "not, something else has its address or opens its traffic: tell the network's admin.");
    }
    if (!has_answered(contact)) {
        return skipped("It needs the hub.");
    }
    if (auto trouble = contact.identity ? examine_institutions(*contact.access) : std::nullopt) {
        return *trouble;
    }
    return passed(
        "The hub has the key that this machine was given: " + contact.hub->fingerprint.substr(0, 16) + "…");
}

Finding check_sign_in(Examination& examination) {
    const auto& contact = examination.contact();
    if (contact.identity) {
        const Person& person = contact.identity->person;
        return passed("You are signed in as " + person.login + " (" + to_string(person.role) + ").");
    }
    if (!has_answered(contact)) {
        return skipped("It needs the hub.");
    }
    const std::string remedy = "Run 'warproom login', with your login or a sign-in code.";
    return contact.access ? failed("Your sign-in has ended.", remedy)
                          : warning("You are not signed in, so no run can be tried.", remedy);
}

Finding check_agent(Examination& examination) {
    const auto hub = read_machine_hub(examination.home());
    if (!hub) {
        return skipped("This machine is not a lab PC.");
    }
    if (!fetch_voucher(examination.home().agent_socket(), *hub)) {
        return failed(
            "This PC's agent does not answer, so the PC's seat and assignment do not count.",
            "As root, run 'systemctl restart warproom-agent', or this PC's 'warproom setup pc' line again.");
    }
    if (const auto& used = examination.contact().hub; used && used->fingerprint != hub->fingerprint) {
        return warning("This PC belongs to the lab at " + address_of(*hub) +
                           ", and you are signed in to another.",
                       "To use this PC's lab, run 'warproom logout' and then 'warproom login'.");
    }
    return passed("This PC's agent vouches for it.");
}

Finding check_clock(Examination& examination) {
    const auto& contact = examination.contact();
    if (!contact.identity) {
        return skipped("It needs the hub, and a sign-in.");
    }
    const double apart = std::abs(contact.ahead_s);
    if (apart <= close_clocks_s) {
        return passed("This machine's clock is within " + rounded(std::max(apart, 0.01), "s") +
                          " of the hub's.",
                      contact.ahead_s);
    }
    return (apart > far_clocks_s ? failed : warning)(
        "This machine's clock is " +
            (apart > far_clocks_s ? rounded(apart / 60, "min") : rounded(apart, "s")) +
            (contact.ahead_s > 0 ? " ahead of" : " behind") +
            " the hub's, by which deadlines and the timetable go.",
        "On whichever is wrong, run 'sudo timedatectl set-ntp true'.", contact.ahead_s);
}

Finding check_device(Examination& examination) {
    if (!examination.contact().identity) {
        return skipped("It needs the hub, and a sign-in.");
    }
    try {
        const std::string detail = "Your runs go to " + examination.target().description + ".";
        for (const Device& device : examination.lab().value().devices) {
            if (device.problem) {
                return warning(detail + " " + device.label + " refuses runs: " + *device.problem,
                               "The admin must run 'sudo warproom doctor' on that server.");
            }
        }
        return passed(detail);
    } catch (const Failure& failure) {
        return failed(
            failure.what(),
            failure.cause() == Cause::unassigned
                ? "An instructor or admin assigns a device on the Lab page, or with 'warproom assign'."
                : "'warproom status' shows the servers. The admin must run 'sudo warproom doctor' on one "
                  "that is offline or has a problem.");
    }
}

Finding check_server(Examination& examination) {
    const auto& trial = examination.trial();
    if (trial.obstacle) {
        return *trial.obstacle;
    }
    if (!trial.figures.contains("connected")) {
        const std::string reason = reason_of(trial);
        if (reason.find("sandbox") != std::string::npos || reason.find("worker") != std::string::npos) {
            return failed(reason, "The admin must run 'sudo warproom doctor' on that server.");
        }
        return failed(reason,
                      "Let this machine reach the server's TCP port, usually 7471. If PCs know the server by "
                      "another address, give its 'warproom setup server' line --advertise HOST.");
    }
    return passed("A program reaches " + trial.device + ".");
}

Finding check_kernel(Examination& examination) {
    const auto& trial = examination.trial();
    if (auto finding = short_of(trial, "connected", "It needs the server.")) {
        return *finding;
    }
    const std::string remedy =
        "The admin must run 'sudo warproom doctor' and 'nvidia-smi' on the server, and read 'journalctl -u "
        "warproom-node'. 'warproom pool list' shows the limits on a run.";
    if (!trial.figures.contains("wrong")) {
        return failed("A kernel did not run: " + reason_of(trial), remedy);
    }
    const auto count = [&](const char* name) { return std::to_string(std::lround(trial.figures.at(name))); };
    if (trial.figures.at("wrong") != 0) {
        return failed("A kernel got " + count("wrong") + " of its " + count("values") + " results wrong.",
                      remedy);
    }
    return passed("A kernel ran, and all of its " + count("values") + " results are right.");
}

Finding check_round_trip(Examination& examination) {
    const auto& trial = examination.trial();
    if (auto finding = short_of(trial, "round_trip_s", "It needs a run that works.")) {
        return *finding;
    }
    const double seconds = trial.figures.at("round_trip_s");
    const std::string detail = "A call to the device and back takes " + rounded(seconds * 1000, "ms") + ".";
    return seconds <= slow_round_trip_s
               ? passed(detail, seconds)
               : warning(detail,
                         "Programs that often wait for the device will be slow. Use the lab's wired network, "
                         "not Wi-Fi or a VPN; or use 'warproom run --on-server'.",
                         seconds);
}

Finding check_bandwidth(Examination& examination) {
    const auto& trial = examination.trial();
    if (auto finding = short_of(trial, "wrong", "It needs a run that works.")) {
        return *finding;
    }
    if (!trial.figures.contains("down_bytes_per_s")) {
        return failed("Copies of 8 MB did not get through: " + reason_of(trial),
                      "Check the pool's memory for a run, and that this machine, the switches and the server "
                      "have one MTU.");
    }
    const double up = trial.figures.at("up_bytes_per_s");
    const double down = trial.figures.at("down_bytes_per_s");
    const double slower = std::min(up, down);
    const std::string detail = "Copies go to the device at " + rounded(up / 1e6, "MB/s") + ", and back at " +
                               rounded(down / 1e6, "MB/s") + ".";
    return slower >= slow_bytes_per_s
               ? passed(detail, slower)
               : warning(detail,
                         "Large copies will be slow. Check with 'ethtool' that this machine and the server "
                         "have links of 1 Gb/s or more; or use 'warproom run --on-server'.",
                         slower);
}

} // namespace warproom::setup
