#include "gpu/devices/cpu/core_pool.hpp"

#include "gpu/devices/cpu/core.hpp"
#include "gpu/devices/cpu/work_queue.hpp"

namespace warproom::gpu::cpu {

CorePool::CorePool(std::uint32_t cores) : shared_(std::make_unique<SharedByCores>()) {
    shared_->cores = cores;
    for (std::uint32_t number = 0; number < cores; ++number) {
        cores_.push_back(std::make_unique<Core>(number, *shared_));
    }
    signals_ = std::make_unique<FaultSignals>();
    for (std::uint32_t number = 1; number < cores; ++number) {
        assistants_.push_back(start_device_thread([this, number] { assist(*cores_[number]); }));
    }
}

CorePool::~CorePool() {
    {
        const std::lock_guard lock(mutex_);
        closing_ = true;
    }
    launched_.notify_all();
    for (std::thread& assistant : assistants_) {
        assistant.join();
    }
}

void CorePool::run(const Launch& launch) {
    if (shared_->stopped) {
        return;
    }
    shared_->next_block = 0;
    if (launch.blocks() > 1) {
        {
            const std::lock_guard lock(mutex_);
            launch_ = &launch;
            ++launch_count_;
        }
        launched_.notify_all();
    }
    run_on(*cores_.front(), launch);

    // A short kernel is over before the assistants wake, and need not wait for them.
    std::unique_lock lock(mutex_);
    launch_ = nullptr;
    assistant_done_.wait(lock, [this] { return assisting_ == 0; });
    const Status outcome = first_fault_;
    lock.unlock();
    shared_->output.flush();
    fault_ = outcome;
}

void CorePool::stop() {
    shared_->stopped = true;
    for (const auto& core : cores_) {
        core->interrupt();
    }
}

void CorePool::clear_heap() {
    shared_->heap.clear();
}

std::string CorePool::fault_detail() {
    const std::lock_guard lock(mutex_);
    return fault_detail_;
}

void CorePool::assist(Core& core) {
    std::unique_lock lock(mutex_);
    for (std::uint64_t seen = 0;;) {
        launched_.wait(lock, [&] { return closing_ || (launch_ != nullptr && launch_count_ != seen); });
        if (closing_) {
            return;
        }
        seen = launch_count_;
        const Launch& launch = *launch_;
        ++assisting_;
        lock.unlock();
        run_on(core, launch);
        lock.lock();
        if (--assisting_ == 0) {
            assistant_done_.notify_one();
        }
    }
}

void CorePool::run_on(Core& core, const Launch& launch) {
    const Fault fault = core.run(launch);
    if (fault.status == cudaSuccess) {
        return;
    }
    stop();
    const std::lock_guard lock(mutex_);
    if (first_fault_ == cudaSuccess) {
        first_fault_ = fault.status;
        fault_detail_ = fault.detail;
    }
}

} // namespace warproom::gpu::cpu
