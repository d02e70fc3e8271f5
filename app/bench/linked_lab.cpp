// Runs a benchmark in a lab of its own, whose hub and node lie behind a relay.

#include "app/bench/bench_rig.hpp"
#include "app/bench/benchmarks.hpp"
#include "app/bench/private_lab.hpp"

#include <sstream>

namespace warproom::bench {
namespace {

/// Tells the benchmark, which is a process further down, what the relay was measured to do.
constexpr const char* link_variable = "WARPROOM_BENCH_LINK";

} // namespace

bool is_behind_link() {
    return std::getenv(link_variable) != nullptr;
}

int run_behind_link(const LinkSettings& settings, const std::string& script) {
    Relay relay(settings);
    const LoopbackLink measured = measure_through(relay);
    PrivateLab lab;
    const Person student = lab.add_student("student1");
    // As the embedded lab is, so that only the link differs from a run without one.
    lab.start_node({"--unshared"}, &relay);
    const Device device = lab.admin().call(api::GetLab{}).devices.at(0);
    const PoolRules rules{.limits = {device.description.memory_bytes, {}, {}, {}}};
    const PoolId pool = lab.admin().call(api::SavePool{"lab", {device.id}, rules}).id;
    lab.admin().call(api::Assign{.person = student.id, .pool = pool});

    Command command = lab.command_of(student.login, {"shell", "-c", script});
    command.environment[link_variable] =
        cli::format_number(measured.round_trip_s) + " " + cli::format_number(measured.bytes_per_second);
    return Process(command).wait().shell_status();
}

LoopbackLink link_in_use() {
    if (!is_behind_link()) {
        return measure_loopback();
    }
    LoopbackLink link;
    std::istringstream(std::getenv(link_variable)) >> link.round_trip_s >> link.bytes_per_second;
    return link;
}

std::optional<cli::JsonObject> link_json(const std::optional<LinkSettings>& set,
                                         const std::optional<LoopbackLink>& measured) {
    if (!set || !measured) {
        return std::nullopt;
    }
    return cli::JsonObject()
        .add("set_bits_per_s", set->bits_per_s)
        .add("set_round_trip_s", set->round_trip_s)
        .add("tcp_bits_per_s", 8 * measured->bytes_per_second)
        .add("round_trip_s", measured->round_trip_s);
}

std::string link_text(const LinkSettings& set, const LoopbackLink& measured) {
    return "The link, set to " + cli::format_number(set.bits_per_s / 1e9) + " Gb/s and " +
           cli::format_number(set.round_trip_s * 1e3) + " ms, carried " +
           format(measured.bytes_per_second, 3, 8e-9) + " Gb/s of TCP, with a round trip of " +
           format(measured.round_trip_s, 3, 1e3) + " ms.";
}

} // namespace warproom::bench
