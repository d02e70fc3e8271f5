#include "server/node/worker_starter.hpp"

#include "core/protocol/data_path.hpp"

#include <sys/eventfd.h>

#include <csignal>

namespace warproom::node {

static_assert(worker_control_descriptor == 3);

WorkerStarter::WorkerStarter(std::filesystem::path program)
    : program_(std::move(program)), event_(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)),
      thread_([this](const std::stop_token& stop) { serve(stop); }) {}

void WorkerStarter::start(const std::string& device_key, WorkerId worker) {
    const std::scoped_lock lock(mutex_);
    wanted_.push_back({device_key, worker});
    asked_.notify_one();
}

std::vector<WorkerStarter::Started> WorkerStarter::collect() {
    eventfd_t ignored = 0;
    ::eventfd_read(event_.get(), &ignored);
    const std::scoped_lock lock(mutex_);
    return std::exchange(started_, {});
}

void WorkerStarter::serve(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (asked_.wait(lock, stop, [this] { return !wanted_.empty(); })) {
        Started next = std::move(wanted_.front());
        wanted_.pop_front();
        lock.unlock();
        try {
            auto [ours, theirs] = Socket::make_pair();
            next.process.emplace(Command{.program = program_,
                                         .arguments = {next.device_key},
                                         .input = Redirect::null(),
                                         .output = Redirect::to(STDERR_FILENO),
                                         .descriptor_3 = theirs.descriptor(),
                                         .grouping = Grouping::own_session,
                                         .parent_death_signal = SIGKILL});
            next.control = std::move(ours);
        } catch (const std::exception& error) {
            next.problem = error.what();
        }
        lock.lock();
        started_.push_back(std::move(next));
        ::eventfd_write(event_.get(), 1);
    }
}

} // namespace warproom::node
