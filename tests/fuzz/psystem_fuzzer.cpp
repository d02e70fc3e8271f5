#include "fuzzer.hpp"

#include "gpu/workloads/psystem/engines/engine.hpp"
#include "gpu/workloads/psystem/readers/plingua.hpp"
#include "gpu/workloads/psystem/sat_family.hpp"

#include <algorithm>

using namespace warproom;
using namespace warproom::psystem;

namespace {

/// Empty if it is refused, which must be in words that are safe to print and name the place.
template <class Read>
auto attempt(const Read& read) -> std::optional<decltype(read())> {
    try {
        return read();
    } catch (const Failure& failure) {
        const std::string_view message = failure.what();
        require(failure.cause() == Cause::bad_input && message.starts_with("file:"));
        require(std::ranges::all_of(message,
                                    [](char each) { return each == '\n' || (each >= ' ' && each <= '~'); }));
        return std::nullopt;
    }
}

/// Empty if counts or memory ran out.
std::optional<std::vector<Membrane>> after_steps(const std::unique_ptr<Engine>& engine) {
    try {
        for (int step = 0; step < 4 && engine->progress().membranes < 50; ++step) {
            engine->advance(1);
        }
        return engine->membranes(0, most_membranes);
    } catch (const Failure&) {
        return std::nullopt;
    }
}

} // namespace

/// Any bytes are refused cleanly, or are a model on which the engines agree, or a formula that has a model.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const std::string_view bytes(reinterpret_cast<const char*>(data), size);
    if (const auto system = attempt([&] { return read_plingua("file", bytes, {500, 20'000}); })) {
        const Settings settings{.threads = 1, .memory = 8U << 20U};
        const auto plain = after_steps(make_plain_engine(*system, settings));
        const auto fast = after_steps(make_cpu_engine(*system, settings));
        require(!plain || !fast || plain == fast);
    }
    const auto formula = attempt([&] { return read_dimacs("file", bytes); });
    if (formula && formula->variables <= 12 && formula->clauses.size() <= 20) {
        require(read_plingua("family", sat_model(*formula)).membranes.size() == 2);
    }
    return 0;
}
