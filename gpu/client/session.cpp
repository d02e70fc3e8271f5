#include "gpu/client/session.hpp"

#include "gpu/client/checked_run.hpp"
#include "gpu/client/device_properties.hpp"

#include <pthread.h>

#include <cstdio>
#include <cstdlib>
#include <thread>

namespace warproom::gpu {
namespace {

using Clock = Connection::Clock;

thread_local Status thread_last_error = cudaSuccess;

/// Written before Devices::count() says that they are there.
std::array<Session*, most_devices - 1> further_sessions;

void say(const std::string& message) {
    static_cast<void>(std::fprintf(stderr, "warproom: %s\n", message.c_str()));
}

double seconds(Nanoseconds duration) {
    return std::chrono::duration<double>(duration).count();
}

} // namespace

Session& Session::of_device(int device) {
    // Never destroyed: static destructors may still make calls.
    static auto* const first = new Session;
    return device == 0 ? *first : *further_sessions.at(device - 1);
}

Status Session::check_device(int device) noexcept {
    if (device >= Devices::count() && !Devices::are_several()) {
        // Only a run that has begun knows how many there are.
        if (const Status status = call([](Session&) {}, Needs::connection)) {
            return status;
        }
    }
    return device >= 0 && device < Devices::count() ? cudaSuccess : note_error(cudaErrorInvalidDevice);
}

void Session::await_other_devices_downloads() noexcept {
    const Status kept = thread_last_error;
    for (int device = 0; device < Devices::count(); ++device) {
        if (device != Devices::current()) {
            const Extent own = Devices::own_part(pinned_range);
            call_on(device,
                    [&](Session& other) { other.await_downloads_into({pointer_to(own.address), own.size}); });
        }
    }
    thread_last_error = kept;
}

Status Session::last_error(bool clear) noexcept {
    if (thread_last_error != cudaSuccess && CheckedRun::current() != nullptr) {
        CheckedRun::current()->note_error_read();
    }
    return clear ? std::exchange(thread_last_error, cudaSuccess) : thread_last_error;
}

Status Session::note_error(Status status) noexcept {
    if (status != cudaSuccess && status != cudaErrorNotReady) {
        thread_last_error = status;
    }
    return status;
}

Status Session::unsupported(const char* feature) noexcept {
    say_once(
        std::string(feature) +
        " is not supported, and gives cudaErrorNotSupported. Warproom's docs/cuda-calls.md lists what is.");
    return note_error(cudaErrorNotSupported);
}

void Session::say_once(const std::string& message) {
    Session& session = of_device(0);
    const std::lock_guard lock(session.said_mutex_);
    if (session.said_.insert(message).second) {
        say(message);
    }
}

Status Session::run(ErasedBody body, const void* erased, Needs needs) noexcept {
    std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock) {
        const auto start = Clock::now();
        ++contenders_;
        lock.lock();
        --contenders_;
        if (connection_) {
            connection_->count_wait(start);
        }
    }
    tally_.calls += needs == Needs::nothing ? 0 : 1;
    has_other_threads_ = has_other_threads_ || std::this_thread::get_id() != first_thread_;
    const bool may_be_timed = is_usable_ && !has_other_threads_ && !context_.events.empty();
    const Nanoseconds entered = may_be_timed ? own_time() : Nanoseconds();
    const std::uint32_t posted = may_be_timed ? connection_->calls_posted() : 0;
    if (connection_) {
        connection_->date_calls(may_be_timed ? std::optional(entered) : std::nullopt);
    }
    Status status = cudaSuccess;
    try {
        if (!connection_ && !fault_) {
            open();
        }
        if (fault_ && (needs == Needs::healthy_device || (needs == Needs::connection && !is_usable_))) {
            throw CallError{fault_->status};
        }
        body(erased, *this);
    } catch (const CallError& error) {
        status = error.status;
        if (CheckedRun* check = CheckedRun::current()) {
            check->note_failed_call(status);
        }
    } catch (const Failure& failure) {
        lose(failure);
        status = fault_->status;
    } catch (const std::exception& error) {
        lose(Failure(Cause::internal, std::string("This PC failed it (") + error.what() + ")."));
        status = fault_->status;
    }
    if (courier_) {
        courier_->watch(is_usable_ ? connection_->unfinished_batch() : 0);
    }
    // The worker adds what the call would have cost locally, so a span must not hold this library's cost too.
    // Anything longer is work that a local call does as well, such as a copy within the host.
    if (may_be_timed && connection_->calls_posted() != posted) {
        constexpr Nanoseconds longest_overhead = std::chrono::microseconds(200);
        connection_->count_wait(Clock::now() - std::min(own_time() - entered, longest_overhead));
    }
    return note_error(status);
}

void Session::open() {
    const auto start = Clock::now();
    const Socket trace(trace_.open());
    const Traced traced(*this, TraceEntry::Kind::setup, "Waiting for a device");
    Entry entry;
    // Registered once OpenSSL has started, this runs before any clean-up of OpenSSL's.
    const auto close_at_exit = [this] {
        ::on_exit([](int status, void* session) { static_cast<Session*>(session)->close(status); }, this);
    };
    try {
        entry = launcher_.enter(ProgramCode::instance().built_for(), trace.descriptor());
    } catch (const Failure& failure) {
        const bool was_refused = failure.cause() == Cause::unassigned;
        close_at_exit();
        end_with({was_refused ? cudaErrorNoDevice : cudaErrorDevicesUnavailable, Outcome::lab_failure,
                  failure.what()});
        throw CallError{fault_->status};
    }
    close_at_exit();
    if (Devices::current() == 0) {
        ::pthread_atfork(nullptr, nullptr, [] {
            for (int device = 0; device < Devices::count(); ++device) {
                of_device(device).disown();
            }
        });
    }
    admission_ = entry.admission;
    connection_.emplace(std::move(entry.channel), [this](Address device, ByteView pages) {
        context_.host_memory.receive(device, pages);
        tally_.bytes_out += pages.size();
    });
    is_usable_ = true;
    tally_.queue_s = entry.queue_s;
    tally_.connecting = Clock::now() - start;

    Welcome welcome;
    send(calls::describe, &welcome);
    tally_.round_trips = 0;
    lanes_ = std::min(welcome.lanes, useful_lanes());
    facts_ = std::move(welcome.facts);
    state_forwarded_features(facts_);
    stored_images_.insert(welcome.stored_images.begin(), welcome.stored_images.end());
    if (CheckedRun::current() != nullptr) {
        send(calls::start_check);
    }
    courier_.emplace([this] { deliver_batch(); });
    start_thread_without_signals([this] { notice_ending(); }).detach();
    open_further_devices();
    if (Devices::are_several()) {
        Context fresh; // only now is its part of the addresses known
        context_ = std::move(fresh);
    }
}

// At once, as their tickets would expire. One that cannot be opened gives its error when it is used.
void Session::open_further_devices() {
    std::vector<LauncherLink> links = launcher_.take_further_links();
    if (links.empty()) {
        return;
    }
    for (std::size_t index = 0; index < links.size(); ++index) {
        further_sessions.at(index) = new Session;
        further_sessions.at(index)->launcher_ = std::move(links[index]);
    }
    Devices::set_count(static_cast<int>(links.size()) + 1);
    const Status kept = thread_last_error;
    for (int device = 1; device < Devices::count(); ++device) {
        call_on(device, [](Session&) {}, Needs::nothing);
    }
    thread_last_error = kept;
}

wire::Reader Session::await_reply(Effect effect) {
    wire::Reader results(connection_->exchange());
    auto reply = results.read<Reply>();
    trace_.add_spells(std::exchange(reply.spells, {}));
    ++tally_.round_trips;
    const Nanoseconds waited =
        connection_->waited() - std::exchange(tally_.waited_at_last_reply, connection_->waited());
    tally_.waited_on_device += std::min(waited, Nanoseconds(reply.in_device_ns - last_reply_.in_device_ns));
    last_reply_ = reply;
    if (reply.shortage) {
        shortage_ = reply.shortage;
        say(shortage_->detail);
    }
    if (reply.fault) {
        end_with(*reply.fault);
        throw CallError{reply.fault->status};
    }
    if (effect == Effect::waits && reply.idle) {
        has_kernels_in_flight_ = false;
        has_work_ = false;
    }
    require(reply.status);
    return results;
}

void Session::lose(const Failure& failure) {
    is_usable_ = false;
    if (connection_) {
        const std::optional<Fault>& ending = connection_->ending();
        connection_->close_lanes();
        if (ending) {
            end_with(*ending);
        }
    }
    end_with({cudaErrorDevicesUnavailable, Outcome::lab_failure,
              "Lost the connection to " + admission_.device + ". " + failure.what() +
                  " This is no fault of the program: run it again, and tell your instructor if it keeps "
                  "happening."});
}

void Session::end_with(const Fault& fault) {
    if (fault_) {
        return;
    }
    fault_ = fault;
    // A local GPU says nothing of a kernel's fault: the program gets the error, and the launcher the detail.
    if (fault.outcome != Outcome::gpu_fault) {
        say(fault.detail);
    }
    launcher_.report(report());
}

void Session::deliver_batch() {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock) {
        return;
    }
    try {
        if (is_usable_ && !fault_) {
            connection_->make_progress();
        }
    } catch (const Failure& failure) {
        lose(failure);
    }
    courier_->watch(fault_ ? 0 : connection_->unfinished_batch());
}

// A program that makes no more calls must still hear that its run was ended.
void Session::notice_ending() {
    connection_->await_hang_up();
    const std::lock_guard lock(mutex_);
    if (is_usable_ && connection_->ending()) {
        lose({Cause::unreachable, {}});
    }
}

RunReport Session::report(Outcome own_outcome) const {
    RunReport report{.outcome = own_outcome,
                     .wall_s = seconds(Clock::now() - ProgramCode::instance().started()),
                     .calls = tally_.calls};
    if (fault_) {
        report.outcome = fault_->outcome;
        report.detail = fault_->detail;
    }
    if (shortage_) {
        shortage_->explain(report);
    }
    if (connection_) {
        const Nanoseconds waited = tally_.connecting + connection_->waited() - tally_.waited_on_device;
        report.queue_s = tally_.queue_s;
        report.forwarding_s = std::max(seconds(waited) - *tally_.queue_s, 0.0);
        report.gpu_s = seconds(Nanoseconds(last_reply_.busy_ns));
        report.round_trips = tally_.round_trips;
        report.bytes_in = tally_.bytes_in;
        report.bytes_out = tally_.bytes_out;
    }
    return report;
}

void Session::close(int exit_status) {
    const int exit_code = exit_status & 0xFF;
    RunReport last{.outcome = exit_code == 0 ? Outcome::ok : Outcome::failed, .exit_code = exit_code};
    // Another thread may be waiting on an endless kernel, or this one may be in a signal handler.
    std::unique_lock lock(mutex_, std::defer_lock);
    for (int tries = 0; tries < 100 && !lock.try_lock(); ++tries) {
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    if (!lock) {
        launcher_.report(last);
        return;
    }
    last = report(last.outcome);
    last.exit_code = exit_code;
    launcher_.report(last);
    if (std::exchange(is_usable_, false)) {
        try {
            send(calls::finish, last);
            connection_->flush();
        } catch (const Failure&) { // NOLINT(bugprone-empty-catch): the launcher has the report
        }
    }
    fault_ = Fault{cudaErrorCudartUnloading};
}

// In a forked child, which must neither speak on its parent's sockets nor keep them open.
void Session::disown() {
    std::construct_at(&mutex_);
    std::construct_at(&said_mutex_);
    if (connection_ && std::exchange(is_usable_, false)) {
        connection_->disown();
    }
    launcher_ = {};
    fault_ = Fault{cudaErrorInitializationError};
}

Symbol Session::symbol_of(const Member& member) {
    Module& module = *member.module;
    require(!module.image.empty() && module.image.size() <= most_image_bytes, cudaErrorInvalidKernelImage);
    if (stored_images_.insert(module.content_hash()).second) {
        send(calls::store_image, module.content_hash(), module.image.size());
        connection_->post_payload(module.image);
    }
    return {module.id, module.content_hash(), member.name, module.variable_bytes};
}

void Session::reset() {
    // Locally, resetting after a kernel's fault succeeds, and the device is then unavailable to the process.
    try {
        if (!fault_) {
            send(calls::reset);
        }
    } catch (const CallError&) {
        if (!fault_) {
            throw;
        }
    }
    if (fault_) {
        fault_->status = cudaErrorDevicesUnavailable;
    }
    context_.host_memory.release_all();
    // Their thread has yet to tell them of the fault.
    Context fresh;
    fresh.host_calls.swap(context_.host_calls);
    context_ = std::move(fresh);
}

} // namespace warproom::gpu
