#include "server/worker/opencl/executor.hpp"

#include "core/lab/pool_rules.hpp"
#include "server/worker/opencl/facts.hpp"

#include <tuple>

namespace warproom::gpu::opencl {
namespace {

using Clock = std::chrono::steady_clock;

template <class Parameter>
typename Parameter::Wire read_parameter(wire::Reader& reader) {
    if constexpr (is_out<Parameter>) {
        return {};
    } else {
        return reader.read<typename Parameter::Wire>();
    }
}

} // namespace

Executor::Executor(const Context& context, std::uint64_t share_bytes, Send send, int bell)
    : context_(context), share_bytes_(share_bytes), send_(std::move(send)), buffers_(context, share_bytes),
      programs_(context, buffers_), commands_(context, buffers_, programs_, bell) {}

template <std::uint32_t Number, Effect CallEffect, class... Parameters, class Part, class... Taken>
void Executor::dispatch(Call<Number, CallEffect, Parameters...> /*call*/, void (Part::*handler)(Taken...),
                        ByteView arguments) {
    wire::Reader reader(arguments);
    std::tuple<typename Parameters::Wire...> values{read_parameter<Parameters>(reader)...};
    if (!reader.at_end()) {
        throw wire::Reader::malformed();
    }
    Part& part = std::get<Part&>(std::tie(*this, buffers_, programs_, commands_));
    const Clock::time_point start = Clock::now();
    is_compiling_ = is_answered(CallEffect) && std::same_as<Part, Programs>;
    try {
        std::apply([&](auto&... each) { (part.*handler)(each...); }, values);
        last_status_ = CL_SUCCESS;
    } catch (const Refused& refused) {
        last_status_ = refused.status;
        if constexpr (CallEffect == Effect::queues) {
            send_(FrameKind::download, wire::encode(commands_.refuse(std::get<0>(values), last_status_)), {});
        }
    }
    is_compiling_ = false;
    if constexpr (is_answered(CallEffect)) {
        Reply reply{.status = last_status_, .in_device_ns = Nanoseconds(Clock::now() - start).count()};
        if (buffers_.shortage() && !std::exchange(has_told_of_shortage_, true)) {
            reply.shortage = buffers_.shortage();
        }
        Bytes answer = wire::encode(reply);
        std::apply(
            [&](const auto&... each) { ((is_out<Parameters> ? wire::write(answer, each) : void()), ...); },
            values);
        send_output();
        send_(FrameKind::reply, answer, {});
    }
}

void Executor::carry_out(std::uint32_t number, ByteView arguments) {
    ++calls_;
    switch (number) {
// NOLINTBEGIN(bugprone-macro-parentheses)
#define STEP(number, name, effect, handler, ...)                                                             \
    case number:                                                                                             \
        dispatch(calls::name, &handler, arguments);                                                          \
        break;
#include "gpu/calls/opencl/calls.def"
        // NOLINTEND(bugprone-macro-parentheses)
    default:
        throw Failure(Cause::protocol, "The program made OpenCL call " + std::to_string(number) +
                                           ", which this GPU server does not know. Update Warproom there.");
    }
}

bool Executor::collect() {
    return commands_.collect([this] { send_output(); },
                             [this](const Completion& completion, ByteView content) {
                                 send_(FrameKind::download, wire::encode(completion), content);
                             });
}

void Executor::send_output() {
    for (const auto& [kind, captured] :
         {std::pair(FrameKind::output, &output_), std::pair(FrameKind::errors, &errors_)}) {
        for (std::size_t left = captured->waiting(); left != 0;) {
            const Bytes text = captured->take(std::min(left, transfer_chunk));
            left -= text.size();
            send_(kind, text, {});
        }
    }
    if (output_.is_full() && !std::exchange(has_told_of_lost_output_, true)) {
        const std::string notice = "warproom: The kernels have printed " + format_memory(most_output_bytes) +
                                   ", which is the limit. The rest is left out.\n";
        send_(FrameKind::errors, std::as_bytes(std::span(notice)), {});
    }
}

void Executor::describe(std::vector<Fact>& facts) {
    facts = forwarded_facts(context_.device, share_bytes_);
}

void Executor::confirm() {
    check(last_status_);
}

void Executor::finish(const RunReport& report) {
    farewell_ = report;
}

void Executor::release(Id id) {
    commands_.release(id);
    programs_.release(id);
    buffers_.release(id);
}

Pulse Executor::pulse() const {
    // A long build is neither idleness nor one long kernel.
    const bool is_compiling = is_compiling_;
    const auto ticks = static_cast<std::uint64_t>(Clock::now().time_since_epoch().count());
    return {calls_, is_compiling || commands_.is_busy(), is_compiling ? ticks : commands_.ended()};
}

RunReport Executor::report() const {
    RunReport report = farewell_.value_or(RunReport{.outcome = Outcome::crashed});
    if (buffers_.shortage()) {
        buffers_.shortage()->explain(report);
    }
    report.gpu_s = std::chrono::duration<double>(busy_so_far()).count();
    report.bytes_in = commands_.bytes_in() + buffers_.loaded_bytes();
    report.bytes_out = commands_.bytes_out();
    return report;
}

} // namespace warproom::gpu::opencl
