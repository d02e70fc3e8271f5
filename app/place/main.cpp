#include "app/cli/open_lab.hpp"
#include "app/cli/words.hpp"
#include "app/place/trace_file.hpp"
#include "core/placement/reasons.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace warproom::placement {
namespace {

using namespace cli;

constexpr const char* help = R"(See why each run went to the device that it did, or try placement on a trace
Usage: warproom place list [--last N] [--json]
       warproom place why [RUN] [--json]
       warproom place devices [--json]
       warproom place calibrate DEVICE
       warproom place replay TRACE.csv [--json]

Commands:
  list                The latest runs, with their predicted and actual times
  why                 What was predicted on each device, for that run or else the latest
  devices             What calibration found of each device
  calibrate           Have a device measured again when its server is idle (admins)
  replay              Place the jobs of a trace, and compare with knowing every time

Options:
  --last N            How many runs, from 1 to 1000 (default 20)
  --json              Print one JSON object

A program states its needs in WARPROOM_NEEDS, with any of: double,memory=2GiB,sm=80,device=north/gpu0)";

struct Arguments {
    std::optional<std::string> subject;
    std::optional<std::string> last;
    bool json = false;
};

Arguments read_arguments(const std::string& command, Words words) {
    Arguments read;
    const bool takes_subject = command != "list" && command != "devices";
    while (!words.empty()) {
        if (words.take_flag("--json")) {
            read.json = true;
        } else if (auto last = command == "list" ? words.take_option("--last") : std::nullopt) {
            read.last = std::move(last);
        } else if (words.peek().starts_with('-') || !takes_subject || read.subject) {
            throw WrongUsage("'warproom place " + command + "' does not know '" + words.peek() +
                             "'. See 'warproom place --help'.");
        } else {
            read.subject = words.take();
        }
    }
    return read;
}

std::int64_t read_count(const std::string& text, std::int64_t most, const std::string& rule) {
    std::int64_t count = 0;
    const char* end = text.data() + text.size();
    if (const auto read = std::from_chars(text.data(), end, count);
        read.ec != std::errc() || read.ptr != end || count < 1 || count > most) {
        throw WrongUsage(rule + ", not '" + text + "'.");
    }
    return count;
}

std::string in_words(Reason reason) {
    std::string words = to_string(reason);
    std::ranges::replace(words, '_', ' ');
    return words;
}

void list(const Arguments& arguments) {
    const auto last = read_count(arguments.last.value_or("20"), api::most_placements_listed,
                                 "--last takes a number from 1 to 1000");
    const api::Placements reply = open_lab().client().call(api::ListPlacements{static_cast<int>(last)});
    if (arguments.json) {
        print(to_json(reply));
        return;
    }
    std::vector<Row> rows;
    rows.reserve(reply.placements.size());
    for (const PlacedRun& placed : reply.placements) {
        rows.push_back({std::to_string(number(placed.run)), placed.person, placed.program, placed.device,
                        in_words(placed.reason), format_time(placed.predicted_s),
                        placed.actual_s ? format_time(*placed.actual_s) : "-"});
    }
    print_table({"RUN", "PERSON", "PROGRAM", "DEVICE", "WHY", "PREDICTED", "ACTUAL"}, std::move(rows),
                "No run has been given a device yet.");
}

PlacedRun find_placed(const std::optional<std::string>& run) {
    const auto id =
        run ? read_count(*run, INT64_MAX, "A run is named by its number in 'warproom place list'") : 0;
    HubClient hub = open_lab().client();
    if (run) {
        return hub.call(api::GetPlacement{RunId{id}});
    }
    api::Placements latest = hub.call(api::ListPlacements{1});
    if (latest.placements.empty()) {
        throw Failure(Cause::not_found, "No run has been given a device yet. Start one with 'warproom run'.");
    }
    return std::move(latest.placements.front());
}

void why(const Arguments& arguments) {
    const PlacedRun placed = find_placed(arguments.subject);
    if (arguments.json) {
        print(to_json(placed));
        return;
    }
    print("Run " + std::to_string(number(placed.run)) + ", " + placed.program + " of " + placed.person +
          ", went to " + placed.device + ".\n" + placed.explanation);
    print("Predicted " + format_time(placed.predicted_s) +
          (placed.actual_s ? ", took " + format_time(*placed.actual_s) : "; its time is not known") +
          (placed.waited_s > 0 ? ", after " + format_time(placed.waited_s) + " in the queue.\n" : ".\n"));
    std::vector<Row> rows;
    for (const Candidate& candidate : placed.candidates) {
        if (const auto& time = candidate.prediction) {
            rows.push_back({candidate.device, format_time(time->queue_s), format_time(time->start_s),
                            format_time(time->transfer_s), format_time(time->run_s),
                            format_time(time->finish_s()), describe_basis(*time)});
        } else {
            rows.push_back({candidate.device, "-", "-", "-", "-", "-",
                            "dropped: it " + candidate.obstacle.value_or("")});
        }
    }
    print_table({"DEVICE", "QUEUE", "START", "TRANSFER", "RUN", "FINISH", "BASIS"}, std::move(rows), "");
}

void devices(const Arguments& arguments) {
    const api::Calibrations reply = open_lab().client().call(api::ListCalibrations{});
    if (arguments.json) {
        print(to_json(reply));
        return;
    }
    std::vector<Row> rows;
    for (const CalibratedDevice& device : reply.devices) {
        const auto rate = [&](double Calibration::* field) {
            return device.calibration ? format_number(std::round(*device.calibration.*field * 10) / 10) : "-";
        };
        rows.push_back({device.label, device.name, rate(&Calibration::gflop_s),
                        rate(&Calibration::memory_gb_s), rate(&Calibration::copy_gb_s),
                        device.is_due ? "due, when its server is idle"
                                      : device.failure.value_or(device.calibration ? "done" : "not needed")});
    }
    print_table({"DEVICE", "NAME", "GFLOP/S", "MEMORY GB/S", "COPY GB/S", "CALIBRATION"}, std::move(rows),
                "The lab has no device yet.");
}

void calibrate(const Arguments& arguments) {
    if (!arguments.subject) {
        throw WrongUsage("Say which device, as in 'warproom place calibrate north/gpu0'.");
    }
    HubClient hub = open_lab().client();
    const api::Calibrations known = hub.call(api::ListCalibrations{});
    const auto device = std::ranges::find(known.devices, *arguments.subject, &CalibratedDevice::label);
    if (device == known.devices.end()) {
        throw Failure(Cause::not_found, "There is no device '" + *arguments.subject +
                                            "'. 'warproom place devices' shows them.");
    }
    const api::Done done = hub.call(api::Recalibrate{device->id});
    print(arguments.json ? to_json(done) : device->label + " will be calibrated when its server is idle.");
}

Trace load_trace(const std::string& file) {
    const std::optional<std::string> bytes = read_file(file);
    if (!bytes) {
        throw Failure(Cause::not_found, "There is no file " + file + ".");
    }
    try {
        return read_trace(*bytes);
    } catch (const Failure& failure) {
        throw Failure(failure.cause(), file + ": " + failure.what());
    }
}

void replay_trace(const Arguments& arguments) {
    if (!arguments.subject) {
        throw WrongUsage("Name the trace, as in 'warproom place replay TRACE.csv'.");
    }
    const Trace trace = load_trace(*arguments.subject);
    const Choices choices = replay(trace);
    const Choices best = choose_knowing_all(trace);
    std::optional<double> response_s;
    std::optional<double> best_s;
    std::optional<double> score;
    if (!choices.empty()) {
        response_s = mean_response_s(trace, choices);
        best_s = mean_response_s(trace, best);
        score = *best_s > 0 ? *response_s / *best_s : 1;
    }
    if (arguments.json) {
        std::vector<std::string> names;
        names.reserve(choices.size());
        for (const std::size_t device : choices) {
            names.push_back(trace.devices[device]);
        }
        print(JsonObject()
                  .add("choices", names)
                  .add("mean_s", response_s)
                  .add("knowing_all_s", best_s)
                  .add("score", score)
                  .text());
        return;
    }
    std::vector<Row> rows;
    for (std::size_t device = 0; score && device < trace.devices.size(); ++device) {
        rows.push_back({trace.devices[device], std::to_string(std::ranges::count(choices, device)),
                        std::to_string(std::ranges::count(best, device))});
    }
    print_table({"DEVICE", "JOBS", "KNOWING ALL"}, std::move(rows), "The trace has no jobs.");
    if (score) {
        print("\nA job took " + format_time(*response_s) + " from arrival to completion, against " +
              format_time(*best_s) + " knowing every time: a score of " +
              format_number(std::round(*score * 1000) / 1000) + ".");
    }
}

void carry_out(const std::vector<std::string>& arguments) {
    if (std::ranges::count(arguments, "--help") + std::ranges::count(arguments, "-h") > 0) {
        print(help);
        return;
    }
    Words words(arguments);
    const std::pair<const char*, void (*)(const Arguments&)> commands[]{{"list", list},
                                                                        {"why", why},
                                                                        {"devices", devices},
                                                                        {"calibrate", calibrate},
                                                                        {"replay", replay_trace}};
    for (const auto& [name, command] : commands) {
        if (words.take_flag(name)) {
            command(read_arguments(name, words));
            return;
        }
    }
    throw WrongUsage("Say 'list', 'why', 'devices', 'calibrate' or 'replay'. See 'warproom place --help'.");
}

} // namespace
} // namespace warproom::placement

int main(int argc, char** argv) {
    using namespace warproom::cli;
    try {
        warproom::placement::carry_out({argv + 1, argv + argc});
        return exit_success;
    } catch (const WrongUsage& mistake) {
        say(mistake.what());
        return exit_wrong_usage;
    } catch (const std::exception& failure) {
        say(failure.what());
        return exit_failure;
    }
}
