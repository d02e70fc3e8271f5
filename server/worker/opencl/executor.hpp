#pragma once

#include "server/worker/captured_output.hpp"
#include "server/worker/opencl/commands.hpp"

namespace warproom::gpu::opencl {

/// Carries out one OpenCL run's calls, and holds all that they make. It reads no socket.
class Executor {
public:
    /// Sends one frame that holds both parts.
    using Send = std::function<void(FrameKind, ByteView, ByteView)>;

    /// `bell` is as for Commands.
    Executor(const Context& context, std::uint64_t share_bytes, Send send, int bell);

    /// Throws Failure (protocol) for a call that is malformed.
    void carry_out(std::uint32_t number, ByteView arguments);
    /// Tells the program what has ended, and what was printed. Returns whether anything has.
    bool collect();

    const Commands& commands() const { return commands_; }
    bool has_finished() const { return farewell_.has_value(); }
    RunReport report() const;

    /// These two are for any thread.
    Pulse pulse() const;
    Nanoseconds busy_so_far() const { return commands_.busy_time(); }

private:
    template <std::uint32_t Number, Effect CallEffect, class... Parameters, class Part, class... Taken>
    void dispatch(Call<Number, CallEffect, Parameters...> call, void (Part::*handler)(Taken...),
                  ByteView arguments);
    void send_output();

    void describe(std::vector<Fact>& facts);
    /// Its reply has the status of the call before it.
    void confirm();
    void finish(const RunReport& report);
    void release(Id id);

    const Context& context_;
    std::uint64_t share_bytes_;
    Send send_;
    CapturedOutput output_{stdout};
    CapturedOutput errors_{stderr};
    Buffers buffers_;
    Programs programs_;
    Commands commands_;
    cl_int last_status_ = CL_SUCCESS;
    bool has_told_of_shortage_ = false;
    bool has_told_of_lost_output_ = false;
    std::optional<RunReport> farewell_;
    std::atomic<std::uint64_t> calls_ = 0;
    std::atomic<bool> is_compiling_ = false;
};

} // namespace warproom::gpu::opencl
