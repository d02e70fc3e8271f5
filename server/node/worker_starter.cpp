#include "server/node/worker_starter.hpp"

#include <sys/eventfd.h>

namespace warproom::node {

WorkerStarter::WorkerStarter(Path program, std::optional<Confinement> confinement)
    : program_(std::move(program)), confinement_(std::move(confinement)),
      event_(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)),
      thread_([this](const std::stop_token& stop) { serve(stop); }) {}

void WorkerStarter::start(const OwnDevice& device, bool is_opencl, WorkerId worker) {
    const std::scoped_lock lock(mutex_);
    wanted_.push_back({device, is_opencl, worker});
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
            next.process.emplace(program_, next.device, next.is_opencl, confinement_);
        } catch (const std::exception& error) {
            next.problem = error.what();
        }
        lock.lock();
        started_.push_back(std::move(next));
        ::eventfd_write(event_.get(), 1);
    }
}

} // namespace warproom::node
