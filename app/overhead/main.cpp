#include "app/cli/open_lab.hpp"
#include "app/cli/words.hpp"
#include "app/overhead/errand.hpp"
#include "core/statistics/paired_overhead.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <thread>

namespace warproom::overhead {
namespace {

using namespace cli;

constexpr const char* help = R"(Measure what forwarding costs, against running directly on the GPU server
Usage: warproom overhead measure PROGRAM [OPTIONS]
       warproom overhead list [--json]

PROGRAM is a bundled exercise, such as vector-add, or psystem-demo or random-demo.

Options:
  --from PC           The lab PC that forwards it (default: the only one that is online)
  --gpu LABEL         Which GPU, such as north/gpu0 (default: the first that you may use from there)
  --repeats N         How many pairs of runs, from 1 to 30 (default 5)
  --json              Print one JSON object)";

std::string percent(double share) {
    return (share >= 0 ? "+" : "") + std::to_string(std::lround(share * 100)) + "%";
}

std::string milliseconds(double seconds) {
    return std::to_string(std::lround(seconds * 1000)) + " ms";
}

void print_measurements(const std::vector<Measurement>& measurements) {
    std::vector<Row> rows;
    for (const Measurement& each : measurements) {
        const auto paired = summarise(each.pairs);
        rows.push_back(
            {each.program, each.machine, each.device, std::to_string(each.pairs.size()),
             paired ? milliseconds(paired->direct_s) : "-", paired ? milliseconds(paired->forwarded_s) : "-",
             paired ? percent(paired->overhead) : "-",
             each.failure.value_or(each.is_running || !paired
                                       ? "running"
                                       : percent(paired->least) + " to " + percent(paired->most))});
    }
    print_table({"PROGRAM", "FROM", "GPU", "PAIRS", "DIRECT", "FORWARDED", "OVERHEAD", "RANGE"},
                std::move(rows), "Nothing has been measured. Try 'warproom overhead measure vector-add'.");
}

MachineId find_pc(const api::Lab& lab, const std::optional<std::string>& name) {
    std::vector<MachineId> found;
    for (const Machine& machine : lab.machines) {
        if (machine.kind == MachineKind::pc && (name ? machine.name == *name : machine.online)) {
            found.push_back(machine.id);
        }
    }
    if (found.size() != 1) {
        throw Failure(Cause::bad_input, (name ? "There is no lab PC '" + *name + "'."
                                              : "Say which lab PC is to forward it, with --from.") +
                                            " 'warproom machine list' shows them.");
    }
    return found.front();
}

DeviceId find_gpu(const api::Lab& lab, const std::string& label) {
    const auto found = std::ranges::find(lab.devices, label, &Device::label);
    if (found == lab.devices.end()) {
        throw Failure(Cause::not_found, "There is no device '" + label + "'. 'warproom status' shows them.");
    }
    return found->id;
}

Measurement await_end(HubClient& hub, Measurement measurement) {
    say("measuring " + measurement.program + " on " + measurement.device + ", from " + measurement.machine);
    while (measurement.is_running) {
        std::this_thread::sleep_for(std::chrono::milliseconds(500));
        for (const Measurement& each : hub.call(api::ListMeasurements{}).measurements) {
            measurement = each.id == measurement.id ? each : measurement;
        }
    }
    return measurement;
}

int measure(Words words) {
    api::MeasureOverhead request;
    std::optional<std::string> pc;
    std::optional<std::string> gpu;
    bool json = false;
    while (!words.empty()) {
        if (auto from = words.take_option("--from")) {
            pc = std::move(from);
        } else if (auto label = words.take_option("--gpu")) {
            gpu = std::move(label);
        } else if (const auto count = words.take_option("--repeats")) {
            const char* end = count->data() + count->size();
            if (const auto read = std::from_chars(count->data(), end, request.repeats);
                read.ec != std::errc() || read.ptr != end) {
                throw WrongUsage("--repeats takes a whole number, not '" + *count + "'.");
            }
        } else if (words.take_flag("--json")) {
            json = true;
        } else if (words.peek().starts_with('-') || !request.program.empty()) {
            throw WrongUsage("'warproom overhead' does not know '" + words.peek() + "'. See its --help.");
        } else {
            request.program = words.take();
        }
    }
    if (request.program.empty()) {
        throw WrongUsage("Say what to measure, as in 'warproom overhead measure vector-add'.");
    }
    const LabAccess access = open_lab();
    HubClient hub = access.client();
    const api::Lab lab = hub.call(api::GetLab{});
    request.machine = find_pc(lab, pc);
    request.device = gpu ? std::optional(find_gpu(lab, *gpu)) : std::nullopt;
    const Measurement measurement = await_end(hub, hub.call(request));
    if (json) {
        print(to_json(measurement));
    } else if (!measurement.failure) {
        print_measurements({measurement});
    }
    if (measurement.failure) {
        throw Failure(Cause::internal, *measurement.failure);
    }
    return exit_success;
}

int list(Words words) {
    const bool json = words.take_flag("--json");
    if (!words.empty()) {
        throw WrongUsage("'warproom overhead list' does not know '" + words.peek() + "'.");
    }
    const api::Measurements all = open_lab().client().call(api::ListMeasurements{});
    json ? print(to_json(all)) : print_measurements(all.measurements);
    return exit_success;
}

int carry_out(const std::vector<std::string>& arguments) {
    Words words(arguments);
    if (std::ranges::count(arguments, "--help") + std::ranges::count(arguments, "-h") > 0) {
        print(help);
        return exit_success;
    }
    if (words.take_flag("measure")) {
        return measure(words);
    }
    if (words.take_flag("list")) {
        return list(words);
    }
    if (const char* token = std::getenv(errand_variable);
        token != nullptr && arguments.size() == 2 && words.take_flag("errand")) {
        carry_out_errand({.hub = from_json<HubAddress>(words.take()), .token = token});
        return exit_success;
    }
    throw WrongUsage("Say 'measure' or 'list'. See 'warproom overhead --help'.");
}

} // namespace
} // namespace warproom::overhead

int main(int argc, char** argv) {
    using namespace warproom::cli;
    try {
        return warproom::overhead::carry_out({argv + 1, argv + argc});
    } catch (const WrongUsage& mistake) {
        say(mistake.what());
        return exit_wrong_usage;
    } catch (const std::exception& failure) {
        say(failure.what());
        return exit_failure;
    }
}
