#include "server/worker/executor.hpp"

#include "core/lab/pool_rules.hpp"

#include <algorithm>
#include <thread>
#include <tuple>

namespace warproom::gpu {
namespace {

using namespace std::chrono_literals;

/// What a fault that outlasts its call is called; null for any other status.
const char* describe_fault(Status status) {
    switch (status) {
    case cudaErrorIllegalAddress:
        return "A kernel used an invalid address.";
    case cudaErrorMisalignedAddress:
        return "A kernel used a misaligned address.";
    case cudaErrorAssert:
        return "An assertion failed in a kernel.";
    case cudaErrorLaunchTimeout:
        return "A kernel ran past the driver's time limit.";
    case cudaErrorHardwareStackError:
        return "A kernel overflowed its stack.";
    case cudaErrorIllegalInstruction:
    case cudaErrorInvalidAddressSpace:
    case cudaErrorInvalidPc:
    case cudaErrorLaunchFailure:
        return "A kernel failed.";
    default:
        return nullptr;
    }
}

template <std::uint32_t Number, Effect CallEffect, class... Parameters>
constexpr std::uint32_t number_of(Call<Number, CallEffect, Parameters...>) {
    return Number;
}

constexpr Errand errand_of(std::uint32_t number) {
    if (number == number_of(calls::record_event)) {
        return Errand::marks;
    }
    constexpr std::array brief{number_of(calls::launch), number_of(calls::launch_with),
                               number_of(calls::copy), number_of(calls::fill)};
    return std::ranges::count(brief, number) != 0 ? Errand::passes_on : Errand::any;
}

/// Whether the call has no answer, and no bytes behind it.
bool is_plain(std::uint32_t call_number) {
    // NOLINTBEGIN(bugprone-macro-parentheses)
    static constexpr std::pair<std::uint32_t, Effect> effects[] = {
#define STEP(number, name, effect, ...) {number, Effect::effect},
#define CALL STEP
#define HANDWRITTEN(name, note)
#include "gpu/calls/calls.def"
    };
    // NOLINTEND(bugprone-macro-parentheses)
    return std::ranges::any_of(effects, [call_number](const auto& entry) {
        return entry.first == call_number && entry.second <= Effect::queues;
    });
}

template <class Parameter>
typename Parameter::Wire read_argument(wire::Reader& reader) {
    if constexpr (is_out<Parameter>) {
        return {};
    } else {
        return reader.read<typename Parameter::Wire>();
    }
}

} // namespace

Executor::Executor(Workbench& bench, ProgramLink& link, std::uint64_t share_bytes)
    : bench_(bench), device_(bench.device), link_(link), timed_(device_, bench.turns),
      transfers_(timed_, link, bench.staging, bench.rooms),
      share_(device_, bench.facts.memory_bytes, share_bytes) {
    bench.turns.begin_run();
    bench.libraries.begin_run(
        [this](std::uint64_t size, const char* purpose) { return share_.take(size, purpose); },
        [this](std::uint64_t size) { share_.give_back(size); });
}

template <std::uint32_t Number, Effect CallEffect, class... Parameters, class Owner, class Handler>
void Executor::dispatch(Call<Number, CallEffect, Parameters...>, Handler Owner::* handler, ByteView encoded) {
    wire::Reader reader(encoded);
    std::tuple<typename Parameters::Wire...> arguments{read_argument<Parameters>(reader)...};
    if (!reader.at_end()) {
        throw wire::Reader::malformed();
    }
    Owner& owner = std::get<Owner&>(std::tie(*this, device_, transfers_, share_, bench_.libraries));
    if constexpr (Number == number_of(calls::record_event)) {
        timed_.spans().recorded(std::get<0>(arguments)); // first, so that the event has the span's turn
    }
    const Status status = timed_.perform<CallEffect>(
        [&] { return std::apply([&](auto&... each) { return (owner.*handler)(each...); }, arguments); },
        errand_of(Number));
    if constexpr (Number == number_of(calls::record_event)) {
        event_shifts_[std::get<0>(arguments)] = timed_.timeline().shift();
    }
    note(status);
    if constexpr (is_answered(CallEffect)) {
        Bytes results;
        std::apply([&](auto&... each) { ((is_out<Parameters> ? wire::write(results, each) : void()), ...); },
                   arguments);
        // An error of a batched call belongs to the next call that waits, as a kernel's does.
        const Status deferred =
            CallEffect == Effect::waits ? std::exchange(deferred_, cudaSuccess) : cudaSuccess;
        reply(deferred != cudaSuccess ? deferred : status, results);
    } else if (deferred_ == cudaSuccess) {
        deferred_ = status;
    }
}

void Executor::receive(Received& call) {
    transfers_.receive(bytes_of(call.header));
    if (call.header.size > largest_call) {
        throw wire::Reader::malformed();
    }
    call.arguments.resize(call.header.size);
    transfers_.receive(call.arguments);
    call.is_done = false;
}

// A timed copy can overlap only the work that the worker has by then. So from an asynchronous one on, calls
// are gathered with their bytes, and given to the device together, at the program's own pace.
bool Executor::serve_call() {
    constexpr std::size_t most_gathered = 1024;
    constexpr Nanoseconds patience = 20ms;
    receive(call_);
    std::vector<Received> gathered;
    bool has_last = true;
    while (has_last && timed_.is_timed() && gathered.size() < most_gathered &&
           can_wait(call_, gathered.empty())) {
        gathered.push_back(call_);
        has_last = transfers_.await_input(patience);
        if (has_last) {
            receive(call_);
        }
    }
    for (const Received& call : gathered) {
        carry_out(call);
    }
    if (has_last) {
        carry_out(call_);
    }
    return !farewell_;
}

bool Executor::can_wait(Received& call, bool is_first) {
    const std::uint32_t number = call.header.number;
    wire::Reader reader(call.arguments);
    if (const bool is_up = number == number_of(calls::upload);
        is_up || number == number_of(calls::download)) {
        const auto transfer = reader.read<Transfer>();
        return !transfer.blocking &&
               transfers_.prepare_ahead(transfer, is_up ? Direction::up : Direction::down);
    }
    if (number == number_of(calls::open_lanes) && !is_first) {
        const auto direction = reader.read<Direction>();
        transfers_.open_lanes(direction, reader.read<std::uint32_t>());
        call.is_done = true;
        return true;
    }
    return !is_first && is_plain(number) && number != number_of(calls::finish);
}

void Executor::carry_out(const Received& call) {
    const CallHeader& header = call.header;
    timed_.call_arrived(Nanoseconds(header.host_ns));
    if (call.is_done) {
        return;
    }
    switch (header.number) {
// NOLINTBEGIN(bugprone-macro-parentheses)
#define STEP(number, name, effect, handler, ...)                                                             \
    case number:                                                                                             \
        dispatch(calls::name, &handler, call.arguments);                                                     \
        break;
#define CALL STEP
#define HANDWRITTEN(name, note)
#include "gpu/calls/calls.def"
        // NOLINTEND(bugprone-macro-parentheses)
    default:
        throw Failure(Cause::protocol, "The program made call " + std::to_string(header.number) +
                                           ", which this GPU server does not know. Update Warproom there.");
    }
}

void Executor::note(Status status) {
    if (fault_ || status == cudaSuccess) {
        return;
    }
    if (const char* description = describe_fault(status)) {
        const std::string detail = device_.fault_detail();
        fault_ = Fault{status, Outcome::gpu_fault, detail.empty() ? description : detail};
    } else if (status == cudaErrorECCUncorrectable || status == cudaErrorNvlinkUncorrectable) {
        fault_ =
            Fault{status, Outcome::lab_failure, "The GPU reported a hardware error. Tell the lab's admin."};
    }
}

void Executor::reply(Status status, ByteView results) {
    transfers_.collect();
    forward_output(output_, FrameKind::output);
    forward_output(errors_, FrameKind::errors);
    const Timeline& timeline = timed_.timeline();
    const Reply reply{.status = status,
                      .fault = fault_,
                      .shortage = has_told_of_shortage_ ? std::nullopt : share_.shortage(),
                      .idle = !timeline.is_busy(),
                      .promised_bytes = share_.promised_bytes(),
                      .in_device_ns = timeline.in_device().count(),
                      .busy_ns = timeline.busy_time().count(),
                      .spells = timed_.take_spells()};
    has_told_of_shortage_ = share_.shortage().has_value();
    link_.send(FrameKind::reply, wire::encode(reply), results);
    link_.flush();
}

void Executor::forward_output(CapturedOutput& captured, FrameKind kind) {
    for (std::size_t left = captured.waiting(); left > 0;) {
        const Bytes text = captured.take(std::min(left, transfer_chunk));
        link_.send(kind, {}, text);
        left -= text.size();
        if (captured.is_full()) {
            const std::string notice = "\nwarproom: The kernels have printed " +
                                       format_memory(most_output_bytes) +
                                       ", the most that a run's may. The rest is left out.\n";
            link_.send(FrameKind::errors, {}, std::as_bytes(std::span(notice)));
        }
    }
}

bool Executor::wind_down() {
    const Nanoseconds deadline = real_now() + 100ms;
    while (timed_.poll_busy() && real_now() < deadline) {
        std::this_thread::sleep_for(200us);
    }
    return !fault_ && device_.query() == cudaSuccess;
}

RunReport Executor::report() {
    RunReport report = farewell_.value_or(RunReport{.outcome = Outcome::crashed});
    if (has_shared_a_timing_ && report.detail.empty()) {
        report.detail = "A timing shared the device with other work.";
    }
    if (fault_) {
        report.outcome = fault_->outcome;
        report.detail = fault_->detail;
    }
    if (share_.shortage()) {
        share_.shortage()->explain(report);
    }
    report.gpu_s = std::chrono::duration<double>(timed_.timeline().busy_time()).count();
    report.bytes_in = transfers_.bytes_in();
    report.bytes_out = transfers_.bytes_out();
    return report;
}

} // namespace warproom::gpu
