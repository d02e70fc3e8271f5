#include "app/setup/doctor/checks.hpp"
#include "core/home/installation.hpp"
#include "core/home/services.hpp"
#include "core/process/capture.hpp"

#include <sstream>

namespace warproom::setup {
namespace {

using namespace std::chrono_literals;

/// With its wait in the queue.
constexpr auto longest_trial = 90s;

Timestamp wall_clock() {
    return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

bool is_there(const Path& path) {
    std::error_code ignored;
    return exists(path, ignored);
}

} // namespace

std::string first_line(const std::string& text) {
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) {
        if (!line.empty()) {
            return line.starts_with("warproom: ") ? line.substr(10) : line;
        }
    }
    return "It said nothing.";
}

/// The system's node is readable by root alone.
std::optional<HubAddress> Examination::node_hub() const {
    for (const Path& folder : {home_.state_folder() / "node", system_service_folder("node")}) {
        if (const Path file = enrolment_file(folder); is_there(file)) {
            return read_enrolment(file).value().hub;
        }
        if (const Path file = left_code_file(folder); is_there(file)) {
            return parse_invitation(read_file(file).value_or("")).hub;
        }
        if (home_.root()) {
            break;
        }
    }
    return std::nullopt;
}

Examination::Duty Examination::duty() const {
    if (is_there(home_.state_folder() / "node") || (!home_.root() && is_there(system_folder("node")))) {
        return Duty::server;
    }
    return is_there(sign_in_file(home_)) || is_there(machine_hub_file(home_)) ? Duty::none : Duty::own_lab;
}

const Examination::Contact& Examination::contact() {
    if (contact_) {
        return *contact_;
    }
    Contact& contact = contact_.emplace();
    try {
        if (!read_sign_in(home_)) {
            contact.hub = read_machine_hub(home_);
            contact.hub = contact.hub ? contact.hub : node_hub();
            if (!contact.hub && duty() == Duty::server) {
                return contact; // and not a lab of one's own, beside the node
            }
        }
        if (!contact.hub) {
            contact.access = LabAccess::open(home_);
            contact.hub = contact.access->sign_in().hub;
        }
        HubClient client(*contact.hub, contact.access ? contact.access->sign_in().token : "");
        client.call(api::WhoAmI{});
        // The second call has no handshake in it.
        const Timestamp before = wall_clock();
        contact.identity = client.call(api::WhoAmI{});
        contact.ahead_s = (before + wall_clock()) / 2 - contact.identity->now;
    } catch (const Failure& failure) {
        contact.failure = failure;
    }
    return contact;
}

const std::optional<api::Lab>& Examination::lab() {
    if (!lab_ && contact().identity) {
        lab_ = contact_->access->client().call(api::GetLab{});
    }
    return lab_;
}

api::BuildTarget Examination::target() {
    const LabAccess& access = contact().access.value();
    return access.client().call(api::GetBuildTarget{.device = device_, .voucher = access.voucher()});
}

const Examination::Trial& Examination::trial() {
    if (trial_) {
        return *trial_;
    }
    Trial& trial = trial_.emplace();
    if (!contact().identity) {
        trial.obstacle = skipped("It needs the hub, and a sign-in.");
        return trial;
    }
    api::BuildTarget built_for;
    try {
        built_for = target();
    } catch (const Failure&) {
        trial.obstacle = skipped("It needs a device.");
        return trial;
    }
    const bool on_cpu = built_for.kind == DeviceKind::cpu;
    const Path probe = library_folder() / "programs" / (on_cpu ? "doctor-cpu" : "doctor");
    if (!is_there(probe)) {
        trial.obstacle = skipped("This machine runs no programs: it is without the package warproom-client.");
        return trial;
    }
    const Captured run = run_and_capture({.program = installed_program("warproom"),
                                          .arguments = {"run", "--device", on_cpu ? "cpu" : "gpu", probe}},
                                         {}, longest_trial);
    trial.device = built_for.description;
    trial.errors = run.errors;
    std::istringstream lines(run.output);
    double value = 0;
    for (std::string name; lines >> name >> value;) {
        trial.figures[name] = value;
    }
    if (run.timed_out && trial.figures.empty()) {
        trial.obstacle =
            warning("A trial run did not get its turn on " + trial.device + " in 90 seconds.",
                    "'warproom queue' shows what it waited for. Try again when that is shorter.");
    }
    return trial;
}

} // namespace warproom::setup
