#include "app/cli/open_lab.hpp"
#include "app/kernels/request.hpp"
#include "app/kernels/serve.hpp"
#include "core/home/installation.hpp"
#include "core/protocol/placement/routes.hpp"

#include <algorithm>
#include <cstdio>

namespace warproom::compute {
namespace {

using namespace cli;

struct Result {
    Description device;
    std::optional<Timing> timing;
    std::optional<std::string> failure;
};

bool is_wanted(const api::OwnDevice& device, const std::string& wanted) {
    return wanted == "auto" || wanted == device.label || wanted == (device.is_gpu ? "gpu" : "cpu");
}

/// This PC comes first, as the others are measured against it.
std::vector<Description> list_candidates(const Choice& choice) {
    std::vector<Description> candidates{make_cpu_engine()->describe()};
    if (choice.backend == Backend::cpu) {
        return candidates;
    }
    const LabAccess lab = open_lab();
    for (const api::OwnDevice& device : lab.client().call(api::ListOwnDevices{lab.voucher()}).devices) {
        for (const Backend backend : {Backend::cuda, Backend::opencl}) {
            if ((backend == Backend::cuda ? device.runs_cuda : device.runs_opencl) &&
                choice.backend.value_or(backend) == backend && is_wanted(device, choice.device)) {
                candidates.push_back({backend, device.label, device.name});
            }
        }
    }
    if (candidates.size() == 1) {
        throw Failure(Cause::no_device,
                      "None of your devices fits that --device and --backend. See 'warproom status'.");
    }
    return candidates;
}

Result try_on(const Choice& choice, const Trial& trial, int repeats) {
    Device device(open_engine(choice));
    return {device.description(), trial.time_on(device, repeats)};
}

JsonObject json(const Result& result, const Task& task) {
    const auto& timing = result.timing;
    const auto figure = [&](bool is_known, double value) {
        return is_known ? std::optional(value) : std::nullopt;
    };
    const Timing times = timing.value_or(Timing());
    return JsonObject()
        .add("device", result.device.label)
        .add("name", result.device.name)
        .add("backend", to_string(result.device.backend))
        .add("kernel_s", figure(timing.has_value(), times.kernel_s))
        .add("total_s", figure(timing.has_value(), times.total_s))
        .add(task.shape ? "flop_per_s" : "keys_per_s",
             figure(times.kernel_s > 0, task.work() / times.kernel_s))
        .add("right", timing ? std::optional(times.is_right) : std::nullopt)
        .add("failure", result.failure);
}

std::string rounded(double value) {
    char text[32];
    static_cast<void>(std::snprintf(text, sizeof text, value < 100 ? "%.3g" : "%.0f", value));
    return text;
}

void print_results(const std::vector<Result>& results, const Task& task) {
    std::vector<Row> rows;
    for (const auto& [device, timing, failure] : results) {
        Row& row = rows.emplace_back(
            Row{device.label, device.name, to_string(device.backend), "-", "-", "-", "failed"});
        if (timing) {
            row[3] = rounded(timing->kernel_s * 1e3);
            row[4] = rounded(timing->total_s * 1e3);
            row[5] = timing->kernel_s > 0
                         ? rounded(task.work() / timing->kernel_s * (task.shape ? 1e-9 : 1e-6))
                         : "-";
            row[6] = timing->is_right ? "right" : "WRONG";
        }
    }
    print_table({"DEVICE", "NAME", "BACKEND", "KERNEL MS", "WITH TRANSFERS",
                 task.shape ? "GFLOP/S" : "MILLION KEYS/S", "RESULT"},
                std::move(rows), "");
}

int carry_out(Asked asked) {
    asked.choice.warproom = installed_program("warproom");
    const std::vector<Description> candidates =
        asked.compares ? list_candidates(asked.choice) : std::vector<Description>();
    const Trial trial(asked.task);
    std::vector<Result> results;
    const auto add = [&](const Result& result) {
        results.push_back(result);
        if (asked.format == Asked::Format::json_lines) {
            print(json(result, asked.task).text());
            static_cast<void>(std::fflush(stdout));
        }
    };
    if (!asked.compares) {
        add(try_on(asked.choice, trial, asked.repeats));
    }
    for (const Description& candidate : candidates) {
        asked.choice.backend = candidate.backend;
        asked.choice.device = candidate.backend == Backend::cpu ? "auto" : candidate.label;
        try {
            add({candidate, try_on(asked.choice, trial, asked.repeats).timing});
        } catch (const DeviceFailure& failure) {
            say(candidate.label + " failed with " + to_string(candidate.backend) + ". " + failure.what());
            add({.device = candidate, .failure = failure.what()});
        }
    }
    if (asked.format == Asked::Format::table) {
        print_results(results, asked.task);
    } else if (asked.format == Asked::Format::json) {
        std::vector<JsonObject> objects(results.size());
        std::ranges::transform(results, objects.begin(),
                               [&](const Result& result) { return json(result, asked.task); });
        print(JsonObject().add("task", asked.task.text()).add("results", objects).text());
    }
    const auto is_right = [](const Result& result) { return result.timing && result.timing->is_right; };
    return std::ranges::all_of(results, is_right) ? exit_success : exit_failure;
}

int dispatch(const std::vector<std::string>& arguments) {
    Words words(arguments);
    if (words.take_flag("serve")) {
        return serve(words);
    }
    if (words.take_flag("choose")) {
        return choose({arguments.begin() + 1, arguments.end()});
    }
    if (std::ranges::count(arguments, "--help") + std::ranges::count(arguments, "-h") > 0) {
        print(help);
        return exit_success;
    }
    return carry_out(read_request(words));
}

} // namespace
} // namespace warproom::compute

int main(int argc, char** argv) {
    using namespace warproom::cli;
    try {
        return warproom::compute::dispatch({argv + 1, argv + argc});
    } catch (const WrongUsage& mistake) {
        say(mistake.what());
        return exit_wrong_usage;
    } catch (const std::bad_alloc&) {
        say("This PC has too little memory for an input of that size. Give a smaller one.");
        return exit_failure;
    } catch (const std::exception& failure) {
        say(failure.what());
        return exit_failure;
    }
}
