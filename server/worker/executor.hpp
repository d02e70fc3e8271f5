#pragma once

#include "server/worker/captured_output.hpp"
#include "server/worker/libraries/libraries.hpp"
#include "server/worker/memory_share.hpp"
#include "server/worker/transfers.hpp"

#include <map>
#include <set>
#include <unordered_map>

namespace warproom::gpu {

/// What outlasts a run in a worker that is kept for the same person.
struct Workbench {
    explicit Workbench(Device& opened, bool is_cpu_device = false, Turns seat = {})
        : device(opened), facts(opened.facts()), staging(opened.allocate_staging(Transfers::staging_size)),
          libraries(opened, is_cpu_device), turns(seat) {}

    Device& device;
    DeviceFacts facts;
    std::span<std::byte> staging;
    std::map<ImageHash, Bytes> images;
    Libraries libraries;
    Turns turns;
    std::deque<Bytes> pageable_memory;
    CopyRooms rooms{
        CopyRoom([this](std::size_t size) { return device.allocate_staging(size); }),
        CopyRoom([this](std::size_t size) { return std::span(pageable_memory.emplace_back(size)); })};
};

/// Carries out one run's calls, in order.
class Executor {
public:
    Executor(Workbench& bench, ProgramLink& link, std::uint64_t share_bytes);

    const TimedDevice& timed() const { return timed_; }

    /// Reads and carries out at least one call; false once the program has said that it is finished.
    bool serve_call();
    /// How the run ended, if it ends now.
    RunReport report();
    /// Gives work that the program abandoned a moment to end; true if the device is then idle and healthy.
    bool wind_down();

    // The handlers that calls.def names.
    Status describe(Welcome& welcome);
    Status reset();
    Status finish(const RunReport& report);
    Status confirm();
    Status query(Awaited awaited);
    Status await(Awaited awaited, Patience patience);
    Status map(Address address, std::uint64_t size);
    Status map_promised(Address address, std::uint64_t size);
    Status store_image(const ImageHash& hash, std::uint64_t size);
    Status find_kernel(KernelFacts& facts, KernelId kernel, const Symbol& symbol);
    Status find_variable(Variable& variable, const Symbol& symbol);
    Status occupancies(Occupancies& blocks, KernelId kernel, std::uint32_t dynamic_shared_bytes);
    Status create_event(EventId event, unsigned flags);
    Status destroy_event(EventId event);
    Status elapsed_milliseconds(float& elapsed, EventId start, EventId end);

private:
    struct Received {
        CallHeader header;
        Bytes arguments;
        bool is_done = false;
    };

    void receive(Received& call);
    bool can_wait(Received& call, bool is_first);
    void carry_out(const Received& call);
    template <std::uint32_t Number, Effect CallEffect, class... Parameters, class Owner, class Handler>
    void dispatch(Call<Number, CallEffect, Parameters...> call, Handler Owner::* handler, ByteView encoded);
    void note(Status status);
    void reply(Status status, ByteView results);
    void forward_output(CapturedOutput& captured, FrameKind kind);
    Status load_module(const Symbol& symbol);

    Workbench& bench_;
    Device& device_;
    ProgramLink& link_;
    TimedDevice timed_;
    Transfers transfers_;
    MemoryShare share_;
    bool has_told_of_shortage_ = false;
    CapturedOutput output_{stdout};
    CapturedOutput errors_{stderr};
    Received call_;
    std::uint64_t image_bytes_ = 0;
    std::set<ModuleId> modules_;
    bool has_shared_a_timing_ = false;
    std::unordered_map<EventId, Nanoseconds> event_shifts_;
    Status deferred_ = cudaSuccess; ///< the first error of a batched call since the last wait
    std::optional<Fault> fault_;
    std::optional<RunReport> farewell_;
};

} // namespace warproom::gpu
