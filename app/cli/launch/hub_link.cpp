#include "app/cli/launch/hub_link.hpp"

#include "app/cli/launch/exercise_at_hand.hpp"
#include "app/cli/open_lab.hpp"
#include "core/protocol/secret.hpp"

#include <unistd.h>

namespace warproom::cli {
namespace {

constexpr std::size_t most_idle_connections = 4;

double seconds_since_1970() {
    return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

std::string host_name() {
    char name[256]{};
    ::gethostname(name, sizeof name - 1);
    return name;
}

} // namespace

HubLink::HubLink(Home home) : home_(std::move(home)), access_(std::make_shared<LabAccess>(open_lab(home_))) {}

void HubLink::restart_lab_if_stopped() {
    const std::lock_guard lock(mutex_);
    if (access_->has_stopped()) {
        access_ = std::make_shared<LabAccess>(open_lab(home_));
        idle_.clear();
    }
}

void HubLink::report(std::optional<RunId> run, const std::string& program, const RunReport& report,
                     const std::string& key) noexcept {
    try {
        const double started = seconds_since_1970() - report.wall_s.value_or(0);
        const EndedRun ended{
            key.empty() ? random_secret() : key,       run, program, started, host_name(), report,
            run ? std::nullopt : exercise_at_hand(".")};
        if (deliver(ended)) {
            deliver_kept_reports();
        } else {
            Outbox(home_, access()->sign_in()).keep(ended);
            say("The hub cannot take this run's record now. It is kept, and will be sent later.");
        }
    } catch (const std::exception& failure) {
        say(std::string("This run's record is lost. ") + failure.what());
    }
}

void HubLink::deliver_kept_reports() {
    const Outbox outbox(home_, access()->sign_in());
    for (const EndedRun& ended : outbox.list()) {
        if (!deliver(ended)) {
            return;
        }
        outbox.remove(ended);
    }
}

/// False when it is worth trying again later.
bool HubLink::deliver(const EndedRun& ended) {
    try {
        if (ended.run) {
            send(api::ReportRun{*ended.run, ended.report});
        } else {
            send(api::RecordRun{.key = ended.key,
                                .program = ended.program,
                                .voucher = ended.host == host_name() ? access()->voucher() : std::nullopt,
                                .age_s = std::max(0.0, seconds_since_1970() - ended.started),
                                .report = ended.report,
                                .exercise = ended.exercise});
        }
    } catch (const Failure& failure) {
        const Cause cause = failure.cause();
        if (cause != Cause::bad_input && cause != Cause::not_found && cause != Cause::forbidden) {
            return false;
        }
        say("The hub refused the record of " + ended.program + ". " + failure.what());
    }
    return true;
}

std::shared_ptr<const LabAccess> HubLink::access() const {
    const std::lock_guard lock(mutex_);
    return access_;
}

HubClient HubLink::take_client() {
    const std::lock_guard lock(mutex_);
    if (idle_.empty()) {
        return access_->client();
    }
    HubClient client = std::move(idle_.back());
    idle_.pop_back();
    return client;
}

void HubLink::give_back(HubClient client, const std::shared_ptr<const LabAccess>& made_with) {
    const std::lock_guard lock(mutex_);
    if (made_with == access_ && idle_.size() < most_idle_connections) {
        idle_.push_back(std::move(client));
    }
}

api::BuildTarget find_any_target(HubLink& hub, DevicePreference device) {
    try {
        return hub.call(api::GetBuildTarget{.device = device});
    } catch (const Failure& refusal) {
        try {
            if (refusal.cause() == Cause::no_device) {
                return hub.call(api::GetBuildTarget{.device = device, .opencl = true});
            }
        } catch (const Failure&) { // NOLINT(bugprone-empty-catch): the first refusal is thrown
        }
        throw;
    }
}

std::string describe(const api::BuildTarget& target) {
    return target.kind == DeviceKind::cpu && target.description.find("CPU device") == std::string::npos
               ? target.description + " (CPU device)"
               : target.description;
}

} // namespace warproom::cli
