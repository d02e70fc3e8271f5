#include "server/node/outbox.hpp"

#include "core/protocol/json.hpp"

namespace warproom::node {
namespace {

using namespace std::chrono_literals;

/// Most reports reach the hub within this time, and then cost no write.
constexpr auto write_delay = 50ms;

/// False when it is worth trying again.
bool send(HubClient& client, const api::ReportRun& report) {
    try {
        client.call(report);
        return true;
    } catch (const Failure& failure) {
        const Cause cause = failure.cause();
        if (cause != Cause::bad_input && cause != Cause::not_found && cause != Cause::forbidden) {
            return false;
        }
        log_warning("The hub will not take the report " + to_json(report) + ". " + failure.what());
        return true;
    }
}

} // namespace

Outbox::Outbox(Path folder) : folder_(std::move(folder)) {
    for (const auto& entry : std::filesystem::directory_iterator(make_private_folder(folder_))) {
        if (entry.path().extension() != ".json") {
            continue;
        }
        try {
            auto kept = from_json<api::ReportRun>(read_file(entry.path()).value_or(""));
            undelivered_.emplace(kept.id, std::move(kept.report));
            on_disk_.insert(kept.id);
        } catch (const Failure& failure) {
            log_warning(entry.path().string() + " is not a report, and is left alone. " + failure.what());
        }
    }
    keeper_ = std::jthread([this](const std::stop_token& stop) { keep_on_disk(stop); });
}

void Outbox::discard() {
    const std::scoped_lock lock(mutex_);
    if (!undelivered_.empty()) {
        log_warning("Dropped " + std::to_string(undelivered_.size()) + " reports of the earlier enrolment.");
    }
    undelivered_.clear();
    disk_is_stale_ = true;
    changed_.notify_all();
}

void Outbox::begin(RunId run) {
    const std::scoped_lock lock(mutex_);
    running_.insert(run);
}

void Outbox::finish(RunId run, RunReport report) {
    const std::scoped_lock lock(mutex_);
    running_.erase(run);
    undelivered_.emplace(run, std::move(report));
    disk_is_stale_ = true;
    changed_.notify_all();
}

std::vector<RunId> Outbox::runs() const {
    const std::scoped_lock lock(mutex_);
    std::vector<RunId> all(running_.begin(), running_.end());
    for (const auto& [run, report] : undelivered_) {
        all.push_back(run);
    }
    return all;
}

void Outbox::deliver(const Membership& membership, const std::stop_token& stop) {
    std::optional<HubClient> client;
    MachineId signed_in_as{};
    std::unique_lock lock(mutex_);
    while (changed_.wait(lock, stop, [this] { return !undelivered_.empty(); })) {
        const api::ReportRun next{undelivered_.begin()->first, undelivered_.begin()->second};
        lock.unlock();
        // A clone gets an enrolment of its own when the hub first hears it.
        if (const MachineId own = membership.enrolment().machine;
            std::exchange(signed_in_as, own) != own || !client) {
            client = membership.connect();
        }
        const bool settled = send(*client, next);
        if (!settled) {
            client.reset();
        }
        lock.lock();
        if (settled) {
            undelivered_.erase(next.id);
            disk_is_stale_ = true;
            changed_.notify_all();
        } else if (changed_.wait_for(lock, stop, 1s, [&] { return stop.stop_requested(); })) {
            return;
        }
    }
}

void Outbox::keep_on_disk(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (changed_.wait(lock, stop, [this] { return disk_is_stale_; })) {
        changed_.wait_for(lock, stop, write_delay, [] { return false; });
        disk_is_stale_ = false;
        const auto reports = undelivered_;
        lock.unlock();
        update_disk(reports);
        lock.lock();
    }
}

void Outbox::update_disk(const std::map<RunId, RunReport>& reports) {
    std::erase_if(on_disk_, [&](RunId run) {
        std::error_code ignored;
        return !reports.contains(run) && std::filesystem::remove(file_of(run), ignored);
    });
    try {
        for (const auto& [run, report] : reports) {
            if (!on_disk_.contains(run)) {
                write_file(file_of(run), to_json(api::ReportRun{run, report}));
                on_disk_.insert(run);
            }
        }
    } catch (const Failure& failure) {
        log_warning(failure.what() + std::string(" Reports are held in memory until the hub has them."));
    }
}

Path Outbox::file_of(RunId run) const {
    return folder_ / (std::to_string(number(run)) + ".json");
}

} // namespace warproom::node
