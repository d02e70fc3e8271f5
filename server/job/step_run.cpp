#include "server/job/step_run.hpp"

#include "core/lab/pool_rules.hpp"
#include "core/lab/run_ending.hpp"
#include "server/job/confinement.hpp"

#include <csignal>

namespace warproom::job {
namespace {

using namespace std::chrono_literals;
using node::Clock;
using Seconds = std::chrono::duration<double>;

/// For a keeper to end its step and send the files.
constexpr auto ending_limit = 20s;
constexpr auto message_limit = 10s;

} // namespace

StepRun::StepRun(Job& job, const Step& step)
    : job_(job), step_(step), process_(job.order, job.folder, step),
      relay_(job.node, job.order.device, process_, step.has_fresh_worker) {}

StepEnded StepRun::follow() {
    for (hear_client(); !exited_ || relay_.has_worker(); hear_client()) {
        node::PollRound round;
        keep_time(round);
        relay_.prepare(round);
        if (job_.has_client) {
            round.watch(job_.client.socket().descriptor(), job_.client.events(), [] {});
        }
        // A client that reads slowly holds up the program, as a pipe would.
        if (!job_.has_client || !job_.client.is_full()) {
            round.watch(process_.output.get(), POLLIN, [this] { relay_output(process_.output, false); });
            round.watch(process_.errors.get(), POLLIN, [this] { relay_output(process_.errors, true); });
        }
        if (input_) {
            round.watch(process_.input.get(), POLLOUT, [this] { feed_input(); });
        }
        round.watch(job_.node.descriptor(), POLLIN, [this] { hear_node(); });
        if (!exited_) {
            round.watch(process_.keeper.descriptor(), POLLIN, [this] { hear_keeper(); });
        }
        round.wait();
    }
    while (relay_output(process_.output, false) || relay_output(process_.errors, true)) {
    }
    return {tidy_report(conclude()), exited_->left_out, job_.ending.has_value()};
}

void StepRun::hear_client() {
    try {
        for (std::optional<Request> request; job_.has_client && (request = job_.client.receive());) {
            take(*request);
        }
        if (job_.has_client) {
            job_.client.send_some();
        }
    } catch (const Failure&) {
        job_.has_client = false;
        job_.ending = job_.ending.value_or(
            EndRun{Outcome::cancelled, "The run was ended, as its connection to the server was closed."});
        stop(*job_.ending, SIGKILL);
    }
}

void StepRun::take(Request& request) {
    if (const auto* interrupt = std::get_if<Interrupt>(&request)) {
        stop({Outcome::cancelled, "The run was interrupted."}, interrupt->signal);
    } else if (auto* input = std::get_if<Input>(&request); input == nullptr || input_) {
        throw wire::Reader::malformed();
    } else if (input->text.empty()) {
        process_.end_input();
    } else {
        input_ = std::move(input->text);
    }
}

void StepRun::hear_node() {
    const auto order = job_.node.receive<Order>(message_limit);
    if (const auto* end = std::get_if<EndRun>(&order)) {
        job_.ending = *end;
        stop(*end, SIGTERM);
    } else if (const auto* end_step = std::get_if<EndStep>(&order)) {
        stop(end_step->why, SIGKILL);
    } else if (const auto* given = std::get_if<WorkerGiven>(&order)) {
        relay_.hear(*given);
    } else if (const auto* done = std::get_if<WorkerDone>(&order)) {
        relay_.hear(*done);
        if (done->report.outcome == Outcome::time_limit) {
            // Its calls fail from now on, but few programs look.
            stop({Outcome::time_limit, done->report.detail}, 0);
        }
    }
}

void StepRun::hear_keeper() {
    try {
        auto notice = process_.keeper.receive<KeeperNotice>(message_limit);
        if (auto* part = std::get_if<FilePart>(&notice)) {
            changes_.add(std::move(*part));
            return;
        }
        exited_ = std::get<Exited>(std::move(notice));
    } catch (const Failure& failure) {
        exited_ = {.ending = EndRun{Outcome::lab_failure,
                                    std::string("The server lost the run's sandbox. ") + failure.what()}};
        changes_ = {};
    }
    relay_.close();
}

void StepRun::feed_input() {
    const ssize_t written = ::write(process_.input.get(), input_->data(), input_->size());
    if (written < 0 && errno != EAGAIN) {
        process_.input = {};
    }
    input_->erase(0, static_cast<std::size_t>(std::max<ssize_t>(written, 0)));
    if (input_->empty()) {
        input_.reset();
        job_.client.queue(InputTaken{});
    }
}

/// False if it had nothing.
bool StepRun::relay_output(Descriptor& stream, bool is_error) {
    std::string text(largest_part, '\0');
    const ssize_t size = ::read(stream.get(), text.data(), text.size());
    if (size <= 0) {
        if (size == 0 || errno != EAGAIN) {
            stream = {};
        }
        return false;
    }
    text.resize(std::min(static_cast<std::uint64_t>(size), step_.most_output - printed_));
    printed_ += text.size();
    if (text.size() < static_cast<std::size_t>(size)) {
        stop({Outcome::failed, "The program was ended, as it printed more than " +
                                   format_memory(step_.most_output) + ". Look for a loop that never ends."},
             SIGKILL);
    }
    if (job_.has_client && !text.empty()) {
        job_.client.queue(Printed{std::move(text), is_error});
    }
    return true;
}

void StepRun::keep_time(node::PollRound& round) {
    const node::Time now = Clock::now();
    if (now >= heartbeat_at_) {
        heartbeat_at_ = now + 1s;
        job_.client.queue(Heartbeat{});
    }
    round.wake_by(heartbeat_at_);
    if (exited_) {
        return;
    }
    if (give_up_at_ && now >= *give_up_at_) {
        exited_ = {.signal = SIGKILL};
        changes_ = {};
        relay_.close();
        round.wake_by(now);
    } else if (step_.time_limit_s && !stopped_) {
        const Seconds left = Seconds(*step_.time_limit_s) - (now - started_ - relay_.waited());
        if (left <= 0s) {
            stop({Outcome::time_limit,
                  "The program was ended at its time limit of " + format_duration(*step_.time_limit_s) + "."},
                 SIGTERM);
        }
        round.wake_by(now + std::chrono::ceil<node::Duration>(std::clamp<Seconds>(left, 1ms, 1s)));
    }
}

void StepRun::stop(const EndRun& why, int signal) {
    if (stopped_) {
        return;
    }
    stopped_ = why;
    give_up_at_ = Clock::now() + ending_limit;
    try {
        process_.keeper.send(KeeperOrder(Interrupt{signal}));
    } catch (const Failure&) { // NOLINT(bugprone-empty-catch): it has finished, or is found lost
    }
}

RunReport StepRun::conclude() const {
    RunReport report = relay_.report();
    const ExitStatus status{exited_->code, exited_->signal};
    if (status.code || status.signal != 0) {
        report.exit_code = status.shell_status();
        report.queue_s = Seconds(relay_.waited()).count();
        report.wall_s = std::max(exited_->wall_s - *report.queue_s, 0.0);
    }
    std::optional<EndRun> ending = process_.ran_out_of_memory() ? out_of_memory() : exited_->ending;
    // A program may well hang once the lab has failed it.
    if (!ending && (report.outcome != Outcome::lab_failure || job_.ending)) {
        ending = stopped_;
    }
    if (ending) {
        report.outcome = ending->outcome;
        report.detail = ending->reason;
    } else if (report.outcome == Outcome::ok && !status.code) {
        report.outcome = Outcome::crashed;
        report.detail = "The program " + status.describe() + ".";
    } else if (report.outcome == Outcome::ok && !status.succeeded()) {
        report.outcome = Outcome::failed;
    }
    return report;
}

} // namespace warproom::job
