#include "server/node/job_process.hpp"

#include "core/home/installation.hpp"
#include "server/node/entrance.hpp"
#include "server/node/sandbox.hpp"

#include <csignal>
#include <thread>

namespace warproom::node {

using namespace std::chrono_literals;

JobProcess::JobProcess(job::ServeJob order, const Socket& client,
                       const std::optional<Confinement>& confinement) {
    // Numerical libraries start a thread for each core, and Python may load several.
    order.most_tasks = 256 + 4 * static_cast<int>(std::thread::hardware_concurrency());
    order.toolkit = toolkit_folder().value_or("");
    if (confinement) {
        order.sandbox = job_sandbox(order.device, confinement->secrets, confinement->tools);
    }
    if (confinement && confinement->groups) {
        // Above the keeper's own limit, as that can name the cause.
        group_ =
            std::make_unique<ControlGroup>(*confinement->groups, 2 * order.most_tasks, job::most_step_bytes);
        order.sandbox->control_group = group_->folder();
    }
    auto [ours, theirs] = Socket::make_pair();
    ours.send(job::Order(std::move(order)), 0ms);
    ours.send_descriptor(client.descriptor());
    process_.emplace(Command{.program = installed_program("warproom-job"),
                             .arguments = {"--job"},
                             .input = Redirect::null(),
                             .output = Redirect::null(),
                             .descriptor_3 = theirs.descriptor(),
                             .grouping = Grouping::own_session,
                             .parent_death_signal = SIGKILL});
    control_ = std::move(ours);
}

std::optional<JobProcess::Heard> JobProcess::hear() {
    try {
        if (!without_socket_) {
            const std::optional<Bytes> message = reader_.read(control_);
            if (!message) {
                return std::nullopt;
            }
            auto notice = wire::decode<job::Notice>(*message);
            if (!std::holds_alternative<job::WantWorker>(notice)) {
                return Heard{std::move(notice)};
            }
            without_socket_ = std::move(notice);
        }
        if (control_.wait(POLLIN, 0ms) != 0) {
            return Heard{*std::exchange(without_socket_, std::nullopt), control_.receive_socket(0ms)};
        }
    } catch (const Failure&) {
        control_ = {};
        kill();
    }
    return std::nullopt;
}

void JobProcess::tell(const job::Order& order) const {
    if (!try_send(control_, order)) {
        kill();
    }
}

std::uint64_t JobProcess::own_part(const std::map<pid_t, std::uint64_t>& gpu_bytes) const {
    std::uint64_t sum = 0;
    for (const auto& [holder, bytes] : gpu_bytes) {
        pid_t ancestor = bytes != 0 ? holder : 0;
        while (ancestor > 1 && ancestor != process_->id()) {
            ancestor = parent_of(ancestor);
        }
        sum += ancestor == process_->id() ? bytes : 0;
    }
    return sum;
}

void JobProcess::kill() const {
    process_->signal(SIGKILL);
}

} // namespace warproom::node
