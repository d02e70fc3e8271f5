#pragma once

#include "gpu/client/opencl/objects.hpp"

namespace warproom::gpu::opencl {

/// A box in the program's memory.
struct HostBox {
    std::byte* start = nullptr;
    Triple region{};
    std::size_t row_pitch = 0;
    std::size_t slice_pitch = 0;

    std::size_t size() const { return region[0] * region[1] * region[2]; }
    /// From its first byte to its last.
    ByteView extent() const {
        return {start, (region[2] - 1) * slice_pitch + (region[1] - 1) * row_pitch + region[0]};
    }
    template <class Visit>
    void for_each_row(Visit visit) const {
        for (std::size_t slice = 0; slice < region[2]; ++slice) {
            for (std::size_t row = 0; row < region[1]; ++row) {
                visit(std::span(start + slice * slice_pitch + row * row_pitch, region[0]));
            }
        }
    }
};

struct Event : Object<Event, cl_event, CL_INVALID_EVENT> {
    bool has_ended() const { return status <= CL_COMPLETE; }
    /// Has the callbacks that are then due called.
    void set_status(cl_int next);

    Id id = session().new_id();
    std::shared_ptr<Context> context;
    std::shared_ptr<Queue> queue; ///< null for a user event
    cl_command_type type = CL_COMMAND_USER;
    cl_int status = CL_SUBMITTED;
    Times times{};
    std::multimap<cl_int, std::function<void(cl_int)>, std::greater<>>
        callbacks;             ///< by the status they await
    bool is_confirmed = false; ///< its call waits to hear whether the device takes it

    // Until it ends.
    std::shared_ptr<Event> earlier_part; ///< of the same transfer
    std::shared_ptr<Buffer> buffer;      ///< whose host memory it uses
    std::optional<HostBox> destination;
};

/// The arguments that end each of the clEnqueue... functions.
struct Ordering {
    cl_uint count = 0;
    const cl_event* after = nullptr;
    cl_event* event = nullptr;
};

/// One call of a clEnqueue... function, which may travel as several commands.
class Submission {
public:
    /// Checks the queue and the events. Throws Refused.
    Submission(cl_command_queue queue, cl_command_type type, const Ordering& ordering);

    /// Throws Refused if it is of another context.
    Buffer& buffer(cl_mem handle) const;
    const Context& context() const { return *queue_->context; }

    /// Makes the next command, which waits for the one before it, and which the caller must post.
    Command next();
    /// Posts a command that only takes its place in the order.
    void post_nothing() { session().post(calls::mark, next(), false); }
    Event& last() const { return *last_; }
    /// Waits for the device to take the last command, or throws its refusal.
    void confirm();
    /// Gives the program its event.
    void finish(bool is_blocking = false);

private:
    std::shared_ptr<Queue> queue_;
    cl_command_type type_;
    std::vector<Id> after_;
    cl_event* wanted_;
    std::shared_ptr<Event> last_;
};

/// Throws Refused.
std::vector<std::shared_ptr<Event>> events_in(cl_uint count, const cl_event* handles, cl_int if_invalid);

void expect_read(Event& event, const HostBox& destination);
/// Waits for every read that is still to fill this memory.
void await_reads_into(ByteView memory);

/// `content` is at what the command has read.
void complete_event(const Completion& completion, wire::Reader& content);
/// The run has ended: every pending command fails.
void abandon_events();
/// From now on a command may fail without the device being at fault.
void note_failed_user_event();

} // namespace warproom::gpu::opencl
