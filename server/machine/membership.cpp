#include "server/machine/membership.hpp"

#include "core/home/services.hpp"
#include "core/protocol/json.hpp"
#include "server/machine/this_computer.hpp"

#include <unistd.h>

#include <algorithm>
#include <csignal>

namespace warproom {
namespace {

using namespace std::chrono_literals;

/// CLOCK_BOOTTIME cannot be set, and keeps counting while a PC is suspended.
double read_clock(clockid_t clock) {
    timespec time{};
    ::clock_gettime(clock, &time);
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
}

/// Asks the service to stop, as anyone outside would.
void give_up_if_silent(std::optional<int> patience_s, double answered) {
    if (patience_s && read_clock(CLOCK_BOOTTIME) - answered > *patience_s) {
        log_warning("Stopping, as the hub has not answered for " + std::to_string(*patience_s) + " s.");
        ::kill(::getpid(), SIGTERM);
    }
}

Invitation read_invitation(const std::string& file) {
    const auto code = read_file(file);
    if (!code) {
        throw Failure(Cause::not_found, "There is no file " + file + ".");
    }
    return parse_invitation(*code);
}

std::string name_to_ask_for(const JoinOptions& options) {
    return options.name.empty() ? short_host_name() : options.name;
}

/// Read afresh each time, as cards may appear only after the service has started.
Hardware describe_hardware(const std::string& name, const Path& folder, const api::Heartbeat& heartbeat) {
    Hardware hardware = read_hardware();
    hardware.name = name;
    hardware.folder = folder;
    for (const api::DeviceState& device : heartbeat.devices) {
        if (device.description.kind == DeviceKind::cuda) {
            hardware.cards.push_back(device.description.key);
        }
    }
    return hardware;
}

/// Empty if the service was asked to stop before the hub came.
std::optional<KeptEnrolment> enrol(const Service& service, MachineKind kind, const JoinOptions& options,
                                   const api::Heartbeat& heartbeat) {
    const Invitation& invitation = *options.invitation;
    const std::string name = name_to_ask_for(options);
    HubClient client(invitation.hub, "");
    const double began = read_clock(CLOCK_BOOTTIME);
    for (bool logged = false;; logged = true) {
        try {
            return KeptEnrolment{invitation.hub, client.call(api::Enrol{
                                                     invitation.secret, name, kind,
                                                     describe_hardware(name, service.folder(), heartbeat)})};
        } catch (const Failure& failure) {
            if (failure.cause() != Cause::unreachable) {
                throw;
            }
            if (!logged) {
                log_warning(std::string("Waiting for the hub, to join it. ") + failure.what());
            }
        }
        give_up_if_silent(options.give_up_seconds, began);
        if (service.wait_for_stop(1s)) {
            return std::nullopt;
        }
    }
}

} // namespace

std::vector<Flag> JoinOptions::flags() {
    return {
        {"--join", "CODE", "Enrol with the hub that made this join code; needed once, harmless again",
         [this](const std::string& code) { invitation = parse_invitation(code); }},
        {"--join-file", "FILE", "As --join, with the code in a file, where other users cannot see it",
         [this](const std::string& file) { invitation = read_invitation(file); }},
        {"--give-up-after", "SECONDS", "Stop when the hub has not answered for this long (default: never)",
         [this](const std::string& text) { give_up_seconds = parse_whole_number(text, 5, 7 * 24 * 3600); }},
        {"--name", "NAME", "The name to enrol under (default: the host name)",
         [this](const std::string& text) { name = text; }}};
}

std::unique_ptr<Membership> Membership::join(const Service& service, MachineKind kind, JoinOptions options,
                                             const Describe& describe, const Obey& obey) {
    const Path left_code = left_code_file(service.folder());
    if (!options.invitation && exists(left_code)) {
        options.invitation = read_invitation(left_code);
    }
    const Path file = enrolment_file(service.folder());
    const auto& invitation = options.invitation;
    const std::string remedy =
        std::string("Get a join code from the hub's admin, and run `sudo warproom setup ") +
        (kind == MachineKind::pc ? "pc" : "server") + " CODE`, or `warproom " + service.name() +
        " --join CODE`.";
    std::optional<KeptEnrolment> stored = read_enrolment(file);
    if (stored && (!invitation || invitation->hub.fingerprint == stored->hub.fingerprint)) {
        std::unique_ptr<Membership> known(new Membership(service, options, stored->hub, stored->enrolment));
        if (invitation && to_json(invitation->hub) != to_json(stored->hub)) {
            known->offered_ = invitation->hub;
        }
        const auto failure = known->first_beat(service, describe);
        if (!failure || failure->cause() != Cause::not_signed_in) {
            if (const std::string name = known->enrolment().name;
                !options.name.empty() && options.name != name) {
                log_info("The hub knows this machine as " + name +
                         ". `warproom machine rename` changes that.");
            }
            if (!failure) {
                std::filesystem::remove(left_code);
            }
            known->log_change(failure);
            known->keep_beating(describe, obey);
            return known;
        }
        if (!invitation) {
            throw Failure(Cause::not_signed_in, "The hub no longer knows this machine. " + remedy);
        }
    }
    if (!invitation) {
        throw Failure(Cause::bad_input, "This " + service.name() + " has not joined a lab. " + remedy);
    }
    stored = enrol(service, kind, options, describe());
    if (!stored) {
        return nullptr;
    }
    write_enrolment(file, *stored);
    log_info("Joined the hub at " + stored->hub.host + " as " + stored->enrolment.name + ".");
    std::unique_ptr<Membership> joined(new Membership(service, options, stored->hub, stored->enrolment));
    joined->is_new_ = true;
    joined->log_change(joined->first_beat(service, describe));
    std::filesystem::remove(left_code);
    joined->keep_beating(describe, obey);
    return joined;
}

Membership::Membership(const Service& service, const JoinOptions& options, HubAddress hub,
                       api::Enrolment enrolment)
    : file_(enrolment_file(service.folder())), name_(name_to_ask_for(options)),
      instance_(instance_of(service.lock_file())), started_(read_clock(CLOCK_BOOTTIME)),
      give_up_seconds_(options.give_up_seconds), answered_(started_), enrolment_(std::move(enrolment)),
      hub_(std::move(hub)), client_(connect()), hub_time_at_boot_(read_clock(CLOCK_REALTIME) - started_) {}

std::optional<Failure> Membership::first_beat(const Service& service, const Describe& describe) {
    std::optional<Failure> failure = beat(describe());
    for (int tries = 0;
         failure && failure->cause() == Cause::conflict && tries < 40 && !service.wait_for_stop(500ms);
         ++tries) {
        failure = beat(describe());
    }
    return failure;
}

void Membership::keep_beating(Describe describe, Obey obey) {
    obey_ = std::move(obey);
    beating_ = std::jthread([this, describe = std::move(describe)](const std::stop_token& stop) {
        std::unique_lock lock(mutex_);
        for (;;) {
            const bool was_wanted =
                changed_.wait_for(lock, stop, api::heartbeat_seconds * 1s, [this] { return wanted_; });
            lock.unlock();
            if (stop.stop_requested()) {
                break;
            }
            log_change(beat(describe()));
            give_up_if_silent(give_up_seconds_, answered_);
            lock.lock();
            wanted_ = wanted_ && !was_wanted;
            changed_.notify_all();
        }
        if (problem_.empty()) {
            api::Heartbeat last = describe();
            last.leaving = true;
            beat(last);
        }
    });
}

void Membership::await_contact() {
    std::unique_lock lock(mutex_);
    if (!ever_in_touch_) {
        wanted_ = true;
        changed_.notify_all();
        changed_.wait_for(lock, 1s, [this] { return !wanted_; });
    }
}

api::Enrolment Membership::enrolment() const {
    const std::scoped_lock lock(mutex_);
    return enrolment_;
}

HubAddress Membership::hub() const {
    const std::scoped_lock lock(mutex_);
    return hub_;
}

std::optional<std::string> Membership::errand() const {
    const std::scoped_lock lock(mutex_);
    return errand_;
}

HubClient Membership::connect(const HubAddress& address) const {
    HubClient client(address, enrolment().token);
    // Whatever fails is sent again, and a silent hub must not keep the service from stopping.
    client.set_patience(3s);
    return client;
}

Timestamp Membership::hub_now() const {
    return hub_time_at_boot_ + read_clock(CLOCK_BOOTTIME);
}

/// Any answer will do: only the pinned hub can give one.
bool Membership::moves_to_offered() {
    HubClient client = connect(*offered_);
    try {
        client.call(api::WhoAmI{});
    } catch (const Failure& failure) {
        if (failure.cause() == Cause::unreachable || failure.cause() == Cause::wrong_certificate) {
            return false;
        }
    }
    write_enrolment(file_, {*offered_, enrolment_});
    client_ = std::move(client);
    const std::scoped_lock lock(mutex_);
    hub_ = *offered_;
    return true;
}

void Membership::check_in(const api::Heartbeat& heartbeat) {
    const api::CheckedIn reply =
        client_.call(api::CheckIn{describe_hardware(name_, file_.parent_path(), heartbeat), instance_,
                                  read_clock(CLOCK_BOOTTIME) - started_});
    hub_time_at_boot_ = reply.now - read_clock(CLOCK_BOOTTIME);
    checked_in_ = true;
    const bool differs = reply.enrolment || reply.name != enrolment_.name;
    if (reply.enrolment) {
        log_info("This computer has a copy of the enrolment of " + enrolment_.name + ". It is now " +
                 reply.name + ".");
    }
    {
        const std::scoped_lock lock(mutex_);
        enrolment_ = reply.enrolment.value_or(enrolment_);
        enrolment_.name = reply.name;
        ever_in_touch_ = true;
    }
    if (differs) {
        client_ = connect();
        try {
            write_enrolment(file_, {hub_, enrolment_});
        } catch (const Failure& failure) {
            log_warning(failure.what() + std::string(" The hub will know this computer by its hardware."));
        }
    }
}

std::optional<Failure> Membership::beat(api::Heartbeat heartbeat) {
    try {
        if (offered_ && moves_to_offered()) {
            log_info("The hub is now at " + offered_->host + ", port " + std::to_string(offered_->port) +
                     ".");
            offered_.reset();
        }
        if (!checked_in_) {
            check_in(heartbeat);
        }
        heartbeat.instance = instance_;
        const api::HubTime reply = client_.call(heartbeat);
        hub_time_at_boot_ = reply.now - read_clock(CLOCK_BOOTTIME);
        answered_ = read_clock(CLOCK_BOOTTIME);
        offered_.reset();
        if (obey_) {
            std::ranges::for_each(reply.end, obey_);
        }
        const std::scoped_lock lock(mutex_);
        errand_ = reply.errand;
        return std::nullopt;
    } catch (const Failure& failure) {
        checked_in_ = checked_in_ && failure.cause() != Cause::conflict;
        return failure;
    }
}

void Membership::log_change(const std::optional<Failure>& failure) {
    const std::string problem = failure ? to_string(failure->cause()) : "";
    if (problem == std::exchange(problem_, problem)) {
        return;
    }
    if (failure) {
        log_warning(std::string("Out of touch with the hub, and trying again. ") + failure->what());
    } else {
        log_info("The hub is back.");
    }
}

} // namespace warproom
