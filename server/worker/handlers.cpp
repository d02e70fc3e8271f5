// The handlers that calls.def names in Executor.

#include "server/worker/executor.hpp"

#include <thread>

namespace warproom::gpu {

Status Executor::describe(Welcome& welcome) {
    welcome.facts = bench_.facts;
    welcome.facts.memory_bytes = share_.bytes();
    welcome.lanes = useful_lanes();
    for (const auto& [hash, image] : bench_.images) {
        welcome.stored_images.push_back(hash);
    }
    return cudaSuccess;
}

Status Executor::reset() {
    note(device_.synchronize());
    transfers_.collect();
    if (!fault_) {
        bench_.libraries.wipe();
    }
    const Status status = device_.wipe();
    transfers_.forget_events();
    deferred_ = cudaSuccess;
    modules_.clear();
    share_.clear();
    timed_.spans() = {};
    event_shifts_.clear();
    return status;
}

Status Executor::finish(const RunReport& report) {
    farewell_ = report;
    return cudaSuccess;
}

// Its reply tells the program that the calls before it have been carried out, and how they went.
Status Executor::confirm() {
    return cudaSuccess;
}

Status Executor::query(Awaited awaited) {
    return awaited.kind == Awaited::Kind::stream  ? device_.query_stream(StreamId{awaited.id})
           : awaited.kind == Awaited::Kind::event ? device_.query_event(EventId{awaited.id})
                                                  : device_.query();
}

Status Executor::await(Awaited awaited, Patience patience) {
    constexpr std::chrono::microseconds nap{20};
    const Nanoseconds start = real_now();
    while (patience != endless_patience && query(awaited) == cudaErrorNotReady) {
        const Nanoseconds waited = real_now() - start;
        if (waited >= std::chrono::microseconds(patience)) {
            return cudaErrorNotReady;
        }
        if (waited < 5 * nap) {
            std::this_thread::yield();
        } else {
            std::this_thread::sleep_for(nap);
        }
    }
    return awaited.kind == Awaited::Kind::stream  ? device_.synchronize_stream(StreamId{awaited.id})
           : awaited.kind == Awaited::Kind::event ? device_.synchronize_event(EventId{awaited.id})
                                                  : device_.synchronize();
}

Status Executor::map(Address address, std::uint64_t size) {
    const Status health = device_.query();
    return health == cudaSuccess || health == cudaErrorNotReady ? share_.map(address, size) : health;
}

Status Executor::map_promised(Address address, std::uint64_t size) {
    const Status status = map(address, size);
    if (status == cudaErrorMemoryAllocation && !fault_) {
        fault_ =
            Fault{status, Outcome::lab_failure,
                  "Other programs filled the device's memory after this one was given a part. Run it again."};
    }
    return status;
}

Status Executor::store_image(const ImageHash& hash, std::uint64_t size) {
    if (size > most_image_bytes - image_bytes_) {
        throw Failure(
            Cause::protocol,
            "The program has more than 1 GiB of device code, which is the most that a run may load.");
    }
    image_bytes_ += size;
    // Memory is taken as the bytes arrive, not on the program's word.
    Bytes image;
    while (image.size() < size) {
        const std::size_t start = image.size();
        image.resize(std::min<std::uint64_t>(size, start + transfer_chunk));
        transfers_.receive(std::span(image).subspan(start));
    }
    bench_.images.try_emplace(hash, std::move(image));
    return cudaSuccess;
}

Status Executor::load_module(const Symbol& symbol) {
    if (modules_.contains(symbol.module)) {
        return cudaSuccess;
    }
    const auto image = bench_.images.find(symbol.image);
    if (image == bench_.images.end()) {
        return cudaErrorInvalidKernelImage;
    }
    const Status status = share_.load_module(symbol, image->second);
    if (status == cudaSuccess) {
        modules_.insert(symbol.module);
    }
    return status;
}

Status Executor::find_kernel(KernelFacts& facts, KernelId kernel, const Symbol& symbol) {
    Status status = load_module(symbol);
    if (status == cudaSuccess) {
        status = device_.find_kernel(facts, kernel, symbol.module, symbol.name);
    }
    return status != cudaSuccess ? status : share_.grow_stack(facts.stack_bytes);
}

Status Executor::find_variable(Variable& variable, const Symbol& symbol) {
    const Status status = load_module(symbol);
    return status != cudaSuccess ? status : device_.find_variable(variable, symbol.module, symbol.name);
}

Status Executor::occupancies(Occupancies& blocks, KernelId kernel, std::uint32_t dynamic_shared_bytes) {
    constexpr std::uint32_t warp_size = 32;
    for (std::uint32_t warps = 1; warps <= blocks.size(); ++warps) {
        if (const Status status =
                device_.occupancy(blocks[warps - 1], kernel, warps * warp_size, dynamic_shared_bytes)) {
            return status;
        }
    }
    return cudaSuccess;
}

Status Executor::create_event(EventId event, unsigned flags) {
    const Status status = device_.create_event(event, flags);
    if (status == cudaSuccess && (flags & cudaEventDisableTiming) == 0) {
        timed_.spans().created(event);
    }
    return status;
}

Status Executor::destroy_event(EventId event) {
    timed_.spans().destroyed(event);
    event_shifts_.erase(event);
    return device_.destroy_event(event);
}

Status Executor::elapsed_milliseconds(float& elapsed, EventId start, EventId end) {
    const Status status = device_.elapsed_milliseconds(elapsed, start, end);
    if (status == cudaSuccess) {
        const std::chrono::duration<double, std::milli> correction =
            event_shifts_[end] - event_shifts_[start];
        const auto corrected = static_cast<float>(elapsed + correction.count());
        // The correction is an estimate, and must not put two events out of order.
        elapsed = elapsed >= 0 ? std::max(corrected, 0.0F) : std::min(corrected, 0.0F);
        timed_.spans().asked(start, end);
        if (bench_.turns.take_disturbance() && !std::exchange(has_shared_a_timing_, true)) {
            constexpr std::string_view notice =
                "warproom: A timing in this run shared the device with other work, and may be too long. Run "
                "again, or with --exclusive.\n";
            link_.send(FrameKind::errors, {}, std::as_bytes(std::span(notice)));
        }
    }
    return status;
}

} // namespace warproom::gpu
