#pragma once

#include "gpu/calls/table.hpp"
#include "gpu/client/connection.hpp"
#include "gpu/client/context.hpp"
#include "gpu/client/courier.hpp"
#include "gpu/client/launcher_link.hpp"
#include "gpu/client/program_code.hpp"
#include "gpu/client/trace_writer.hpp"

#include <algorithm>
#include <atomic>
#include <set>
#include <utility>

namespace warproom::gpu {

/// The process's run on one device. All begin at the first call that needs a device, and end at exit.
class Session {
public:
    /// Some calls go on working after a fault.
    enum class Needs { healthy_device, connection, nothing };

    /// The frame of every runtime function: connects if need be, runs `body(session)` alone, turns whatever
    /// it throws into a status, and notes that as the thread's last error.
    template <class Body>
    static Status call(const Body& body, Needs needs = Needs::healthy_device) noexcept {
        return instance().run(
            [](const void* erased, Session& session) { (*static_cast<const Body*>(erased))(session); }, &body,
            needs);
    }
    /// The same on a device that need not be the current one. Gives cudaErrorInvalidDevice if there is none.
    template <class Body>
    static Status call_on(int device, const Body& body, Needs needs = Needs::healthy_device) noexcept {
        if (const Status status = device == 0 ? cudaSuccess : check_device(device)) {
            return status;
        }
        const OnDevice scope(device);
        return call(body, needs);
    }
    static Status check_device(int device) noexcept;
    /// Before the current device's pinned memory goes: other devices may have copies into it under way.
    static void await_other_devices_downloads() noexcept;
    static Status last_error(bool clear) noexcept;
    static Status note_error(Status status) noexcept;
    /// Says once on stderr that `feature` is not supported, and returns the error for it.
    static Status unsupported(const char* feature) noexcept;
    static void say_once(const std::string& message);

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
    Status fault_status() const { return fault_ ? fault_->status : cudaSuccess; }
    /// Makes sure that the worker has the member's image, and names the member to it.
    Symbol symbol_of(const Member& member);

    /// Frees all that the program has on the device.
    void reset();
    void map(Extent pages);
    void upload(Address to, ByteView from, StreamId stream, bool blocking,
                const char* name = "Copy to device");
    void download(std::span<std::byte> to, Address from, StreamId stream, bool blocking);
    /// Streams that the library keeps for itself, and that wait for no other.
    StreamId mirror_stream() { return own_stream(StreamId{TraceEntry::mirror_stream}); }
    StreamId recording_stream() { return own_stream(StreamId{TraceEntry::mirror_stream - 1}); }

    /// Has `send_it` give the stream a kernel, or anything else that may use all of the program's memory.
    template <class Send>
    void run_code(std::string_view name, StreamId stream, const LaunchShape& shape, const Send& send_it) {
        context_.host_memory.publish(*this);
        {
            const Traced traced(*this, TraceEntry::Kind::kernel, name, stream, 0, shape);
            send_it();
        }
        note_kernel();
    }
    /// A kernel's fault and output must appear at the next call that would wait for it locally. With no
    /// kernel in flight such a call needs no answer.
    void note_kernel();
    void note_work(StreamId stream);
    bool has_work() const { return has_work_; }
    bool is_unsettled() const { return has_kernels_in_flight_ || connection_->expects_downloads(); }

    // Other threads may make calls during these, and change the context.
    void wait(Awaited awaited);
    /// Waits for all kernels, downloads and host functions, if there are any.
    void settle();
    /// Waits until queued downloads have been written into this host memory.
    void await_downloads_into(ByteView memory);
    void let_others_call();

    /// Throws CallError, with cudaErrorNotReady if the work has not ended.
    void query(Awaited awaited);
    bool expects_download_into(ByteView memory) const { return connection_->expects_download_into(memory); }

    /// The program's time so far, without its waits on Warproom.
    Nanoseconds own_time() const { return connection_->own_time(); }

    /// The library's own work while this lives counts as a wait on Warproom.
    class Overhead {
    public:
        explicit Overhead(Session& session) : session_(session), start_(session.own_time()) {}
        Overhead(const Overhead&) = delete;
        Overhead& operator=(const Overhead&) = delete;
        ~Overhead() {
            const Nanoseconds spent = session_.own_time() - start_;
            session_.connection_->count_wait(Connection::Clock::now() - spent);
        }

        Nanoseconds own_time_at_start() const { return start_; }

    private:
        Session& session_;
        Nanoseconds start_;
    };

    /// An entry of the run's timeline, for as long as this lives. The next call gives the device its work.
    class Traced {
    public:
        Traced(Session& session, TraceEntry::Kind kind, std::string_view name, StreamId stream = {},
               std::uint64_t bytes = 0, const LaunchShape& shape = {});
        Traced(const Traced&) = delete;
        Traced& operator=(const Traced&) = delete;
        ~Traced();

    private:
        TraceEntry* entry_;
    };

private:
    using ErasedBody = void (*)(const void*, Session&);

    static Session& of_device(int device);
    static Session& instance() { return of_device(Devices::current()); }
    Status run(ErasedBody body, const void* erased, Needs needs) noexcept;
    void open();
    void open_further_devices();
    StreamId own_stream(StreamId stream);
    bool is_pinned(const void* memory) const {
        return context_.host_memory.containing(address_of(memory)) != nullptr;
    }
    bool is_shared();
    void wait_in_turns(Awaited awaited);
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

    decltype(Context::events)& handles(Event) { return context_.events; }

    std::mutex said_mutex_;
    std::set<std::string> said_;

    std::mutex mutex_;
    std::atomic<int> contenders_ = 0;
    std::thread::id first_thread_ = std::this_thread::get_id();
    bool has_other_threads_ = false;
    Connection::Clock::time_point threads_counted_;
    std::uint64_t work_count_ = 0;
    TraceWriter trace_;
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
    bool has_work_ = false; ///< given some, and not since seen idle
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
