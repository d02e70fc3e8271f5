#pragma once

#include "core/protocol/data_path.hpp"
#include "server/worker/opencl/programs.hpp"

#include <atomic>
#include <deque>
#include <functional>
#include <set>

namespace warproom::gpu::opencl {

/// A run's queues, and the commands in them that have not been seen to end. Nothing here waits for the
/// device. The handlers throw Refused.
class Commands {
public:
    /// Is told of each command's end, with what it has read.
    using Listener = std::function<void(const Completion&, ByteView)>;

    /// A CPU's library writes to the eventfd `bell` when a command ends; -1 for none.
    Commands(const Context& context, const Buffers& buffers, const Programs& programs, int bell)
        : context_(context), api_(context.api), buffers_(buffers), programs_(programs), bell_(bell) {}
    Commands(const Commands&) = delete;
    Commands& operator=(const Commands&) = delete;

    void create_queue(Id id, bool is_out_of_order);
    void create_user_event(Id id);
    void set_user_event(Id id, cl_int status);
    void mark(const Command& command, bool is_barrier);
    void read(const Command& command, const Place& from, const Triple& region);
    void write(const Command& command, const Place& to, const Triple& region, ByteView content);
    void copy(const Command& command, const Place& from, const Place& to, const Triple& region);
    void fill(const Command& command, Id buffer, ByteView pattern, std::size_t offset, std::size_t size);
    void launch(const Command& command, Id kernel, const Range& range);
    void release(Id id);

    /// For a command whose handler threw.
    Completion refuse(const Command& command, cl_int status);
    /// Starts what has been queued, and tells of what has ended, each command after those that it waited for.
    /// `before` is called first, if any has. Returns whether any has.
    bool collect(const std::function<void()>& before, const Listener& listener);

    bool is_idle() const { return in_flight_ == 0; }
    /// So much is in flight that the next call should wait, and none of it is waiting for the program.
    bool is_full() const;
    /// A command has failed on the device, or may wait for ever.
    bool is_spoilt() const { return has_failed_ || !user_events_.empty(); }
    std::uint64_t bytes_in() const { return bytes_in_; }
    std::uint64_t bytes_out() const { return bytes_out_; }

    /// These three are for any thread.
    bool is_busy() const { return is_busy_; }
    std::uint64_t ended() const { return ended_; }
    Nanoseconds busy_time() const { return Nanoseconds(busy_ns_); }

private:
    struct Pending {
        Id id{};
        Owned<cl_event> event;
        Bytes staged; ///< what the device reads or writes meanwhile
        bool is_read = false;
        cl_int status = CL_QUEUED;
    };
    struct Queue {
        Owned<cl_command_queue> handle;
        bool is_out_of_order = false;
        bool needs_flush = false;
        std::deque<Pending> pending;
    };

    template <class Function, class... Arguments>
    Pending& enqueue(const Command& command, Function function, Arguments... arguments);
    Bytes take_room(std::size_t size);
    void stage(Pending& pending, Bytes bytes);
    bool take_ended(Queue& queue, std::map<Id, Pending>& ended);
    Completion conclude(const Pending& pending);
    void note_busy() { is_busy_ = in_flight_ != 0 && user_events_.empty(); }

    const Context& context_;
    const cl_icd_dispatch& api_;
    const Buffers& buffers_;
    const Programs& programs_;
    int bell_;
    std::map<Id, Queue> queues_;
    std::map<Id, Owned<cl_event>> user_events_; ///< not yet set
    std::map<Id, cl_event> events_;             ///< of those and of all that is pending
    std::set<Id> failed_;
    std::size_t in_flight_ = 0;
    std::size_t staged_bytes_ = 0;
    bool has_failed_ = false;
    std::vector<Bytes> spare_chunks_; ///< fresh memory costs more than the copy into it
    cl_ulong last_end_ = 0;
    std::int64_t held_ns_ = 0;
    std::uint64_t bytes_in_ = 0;
    std::uint64_t bytes_out_ = 0;
    std::atomic<bool> is_busy_ = false;
    std::atomic<std::uint64_t> ended_ = 0;
    std::atomic<std::int64_t> busy_ns_ = 0;
};

} // namespace warproom::gpu::opencl
