#pragma once

#include "gpu/calls/table.hpp"
#include "gpu/client/connection.hpp"
#include "gpu/client/context.hpp"
#include "gpu/client/courier.hpp"
#include "gpu/client/launcher_link.hpp"
#include "gpu/client/program_code.hpp"

#include <set>

namespace warproom::gpu {

inline constexpr const char* managed_variables_feature = "A __managed__ variable";

/// The process's one run. It begins at the first call that needs the device, and ends at exit.
class Session {
public:
    /// Some calls go on working after a fault.
    enum class Needs { healthy_device, connection };

    /// The frame of every runtime function: connects if need be, runs `body(session)` alone, turns whatever
    /// it throws into a status, and notes that as the thread's last error.
    template <class Body>
    static Status call(const Body& body, Needs needs = Needs::healthy_device) noexcept {
        return instance().run(
            [](const void* erased, Session& session) { (*static_cast<const Body*>(erased))(session); }, &body,
            needs);
    }
    static Status last_error(bool clear) noexcept;
    static Status note_error(Status status) noexcept;
    /// Says once on stderr that `feature` is not supported, and returns the error for it.
    static Status unsupported(const char* feature) noexcept;

    /// Sends an entry of the call table, and throws CallError if it is answered with an error.
    template <std::uint32_t Number, Effect CallEffect, class... Parameters>
    void send(Call<Number, CallEffect, Parameters...>, typename Parameters::Api... arguments) {
        (check(Parameters{}, arguments), ...);
        arguments_.clear();
        (write(Parameters{}, arguments), ...);
        connection_->post(Number, arguments_);
        if constexpr (is_answered(CallEffect)) {
            [[maybe_unused]] wire::Reader results = await_reply(CallEffect);
            (read(Parameters{}, arguments, results), ...);
        }
    }

    const DeviceFacts& facts() const { return facts_; }
    Context& context() { return context_; }
    StreamId id_of(cudaStream_t stream) const;
    /// Makes sure that the worker has the member's image, and names the member to it.
    Symbol symbol_of(const Member& member);

    /// Frees all that the program has on the device.
    void reset();
    void map(Extent pages);
    void upload(Address to, ByteView from, StreamId stream, bool blocking);
    void download(std::span<std::byte> to, Address from, StreamId stream, bool blocking);
    /// Waits until queued downloads have been written into this host memory.
    void await_downloads_into(ByteView memory);

    /// A kernel's fault and output must appear at the next call that would wait for it locally. With no
    /// kernel in flight such a call needs no answer.
    void note_launch() { has_kernels_in_flight_ = true; }
    /// Waits for all kernels and downloads, if there are any.
    void settle();

private:
    using ErasedBody = void (*)(const void*, Session&);

    static Session& instance();
    Status run(ErasedBody body, const void* erased, Needs needs) noexcept;
    void open();
    bool is_unsettled() const { return has_kernels_in_flight_ || connection_->expects_downloads(); }
    bool uses_lanes(Direction direction, std::size_t size);
    wire::Reader await_reply(Effect effect);
    void lose(const Failure& failure);
    void end_with(const Fault& fault);
    void deliver_batch();
    void notice_ending();
    void close(int exit_status);
    void disown();
    RunReport report(Outcome own_outcome = Outcome::ok) const;

    // How each kind of parameter is checked, written and read back.
    template <class T>
    void check(In<T>, const T&) const {}
    template <class T>
    void check(Out<T>, const T* result) const {
        require(result != nullptr, cudaErrorInvalidValue);
    }
    template <unsigned Allowed>
    void check(Flags<Allowed>, unsigned flags) const {
        require((flags & ~Allowed) == 0, cudaErrorInvalidValue);
    }
    void check(Stream, cudaStream_t stream) const { id_of(stream); }
    template <class Handle>
    void check(New<Handle>, const typename Handle::Api* made) const {
        require(made != nullptr, cudaErrorInvalidValue);
    }
    template <class Handle>
    void check(Old<Handle>, typename Handle::Api handle) {
        handles(Handle{}).id_of(handle);
    }
    void check(Event, cudaEvent_t event) const { context_.events.id_of(event); }

    template <class T>
    void write(In<T>, const T& value) {
        wire::write(arguments_, value);
    }
    template <class T>
    void write(Out<T>, const T*) {}
    template <unsigned Allowed>
    void write(Flags<Allowed>, unsigned flags) {
        wire::write(arguments_, flags);
    }
    void write(Stream, cudaStream_t stream) { wire::write(arguments_, id_of(stream)); }
    void write(Event, cudaEvent_t event) { wire::write(arguments_, context_.events.id_of(event)); }
    template <class Handle>
    void write(New<Handle>, typename Handle::Api* made) {
        *made = handles(Handle{}).make();
        write(Handle{}, *made);
    }
    template <class Handle>
    void write(Old<Handle>, typename Handle::Api handle) {
        write(Handle{}, handle);
        handles(Handle{}).end(handles(Handle{}).id_of(handle));
    }

    template <class Parameter>
    static void read(Parameter, typename Parameter::Api argument, wire::Reader& results) {
        if constexpr (is_out<Parameter>) {
            *argument = results.read<typename Parameter::Wire>();
        }
    }

    decltype(Context::streams)& handles(Stream) { return context_.streams; }
    decltype(Context::events)& handles(Event) { return context_.events; }

    std::mutex named_features_mutex_;
    std::set<const char*> named_features_;

    std::mutex mutex_;
    LauncherLink launcher_;
    std::optional<Connection> connection_;
    std::optional<Courier> courier_;
    Admission admission_;
    std::uint32_t lanes_ = 0; ///< each way, once they are opened
    DeviceFacts facts_;
    std::set<ImageHash> stored_images_;
    Context context_;
    Bytes arguments_;
    std::optional<Fault> fault_;
    std::optional<Shortage> shortage_;
    bool is_usable_ = false; ///< the connection is open and whole
    bool has_kernels_in_flight_ = false;
    Reply last_reply_;

    struct Tally {
        std::optional<double> queue_s;
        Nanoseconds connecting{};
        Nanoseconds waited_at_last_reply{};
        Nanoseconds waited_on_device{};
        std::uint64_t calls = 0;
        std::uint64_t round_trips = 0;
        std::uint64_t bytes_in = 0;
        std::uint64_t bytes_out = 0;
    } tally_;
};

} // namespace warproom::gpu
