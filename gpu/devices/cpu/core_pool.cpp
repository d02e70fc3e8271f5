#include "gpu/devices/cpu/core_pool.hpp"

#include "core/failure/failure.hpp"
#include "gpu/devices/cpu/core.hpp"
#include "gpu/devices/cpu/work_queue.hpp"

namespace warproom::gpu::cpu {

CorePool::CorePool(std::uint32_t cores) : shared_(std::make_unique<SharedByCores>()) {
    shared_->cores = cores;
    for (std::uint32_t number = 0; number < cores; ++number) {
        cores_.emplace_back().push_back(std::make_unique<Core>(number, *shared_));
    }
    signals_ = std::make_unique<FaultSignals>();
    for (std::uint32_t number = 1; number < cores; ++number) {
        assistants_.push_back(start_device_thread([this, number] { assist(number); }));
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
    run_on(0, launch);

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
    const std::lock_guard lock(mutex_);
    for (const auto& of_thread : cores_) {
        for (const auto& core : of_thread) {
            core->interrupt();
        }
    }
}

void CorePool::fail(Status status, const std::string& detail) {
    note_fault(status, detail);
    fault_ = status;
}

KernelHeap& CorePool::heap() {
    return shared_->heap;
}

std::string CorePool::fault_detail() {
    const std::lock_guard lock(mutex_);
    return fault_detail_;
}

void CorePool::assist(std::uint32_t number) {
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
        run_on(number, launch);
        lock.lock();
        if (--assisting_ == 0) {
            assistant_done_.notify_one();
        }
    }
}

void CorePool::run_on(std::uint32_t number, const Launch& launch) {
    std::vector<Core*> paused;
    for (std::uint32_t turn = 0; turn < launch.blocks_per_core; ++turn) {
        Core* core = core_at(number, turn);
        if (core == nullptr || !take_turn(*core, launch)) {
            break;
        }
        paused.push_back(core);
    }
    while (!paused.empty()) {
        std::this_thread::yield(); // they may be waiting for a block of another thread
        std::erase_if(paused, [&](Core* core) { return !take_turn(*core, launch); });
    }
}

Core* CorePool::core_at(std::uint32_t number, std::uint32_t turn) {
    try {
        if (turn == cores_[number].size()) {
            auto core = std::make_unique<Core>(number, *shared_);
            const std::lock_guard lock(mutex_);
            cores_[number].push_back(std::move(core));
        }
        return cores_[number][turn].get();
    } catch (const Failure&) {
        note_fault(cudaErrorLaunchOutOfResources,
                   "There is no memory for so many blocks that wait for each other. Use a smaller grid.");
        return nullptr;
    }
}

bool CorePool::take_turn(Core& core, const Launch& launch) {
    if (shared_->stopped) {
        return false;
    }
    if (const Fault fault = core.run(launch); fault.status != cudaSuccess) {
        note_fault(fault.status, fault.detail);
    }
    return core.is_paused();
}

void CorePool::note_fault(Status status, const std::string& detail) {
    stop();
    const std::lock_guard lock(mutex_);
    if (first_fault_ == cudaSuccess) {
        first_fault_ = status;
        fault_detail_ = detail;
    }
}

} // namespace warproom::gpu::cpu
