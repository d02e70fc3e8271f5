#include "app/bench/bench_rig.hpp"
#include "app/bench/benchmarks.hpp"
#include "core/home/installation.hpp"

#include <sstream>

namespace warproom::bench {
namespace {

using Samples = std::map<std::string, std::vector<double>>;

struct Unit {
    const char* name;
    double scale;
    int decimals;
};
constexpr Unit milliseconds{"ms", 1e3, 2};
constexpr Unit microseconds{"us", 1e6, 1};
constexpr Unit gigabytes_per_second{"GB/s", 1e-9, 2};
constexpr Unit times{"x", 1, 3};
constexpr Unit trips{"trips", 1, 0};

struct Measure {
    std::string name;
    Unit unit;
    Figure local;
    Figure forwarded;
    /// What the forwarded figure may be; a side that is open, or unknown, is empty.
    Figure least;
    Figure most;

    std::optional<bool> is_met() const {
        if (!forwarded || (!least && !most)) {
            return std::nullopt;
        }
        return *forwarded >= least.value_or(*forwarded) && *forwarded <= most.value_or(*forwarded);
    }

    std::string show(Figure figure) const { return format(figure, unit.decimals, unit.scale); }

    std::string target() const {
        if (least && most) {
            return show(least) + " to " + show(most);
        }
        if (least) {
            return "at least " + show(least);
        }
        return most ? "at most " + show(most) : "-";
    }
};

std::map<Way, Samples> collect(BenchRig& rig, int repeats) {
    const Path vector_add = rig.build(shared_data_folder() / "examples" / "vector-add.cu");
    std::map<Way, Samples> samples;
    for (int repeat = 0; repeat < repeats; ++repeat) {
        cli::say("round " + std::to_string(repeat + 1) + " of " + std::to_string(repeats));
        for (const Way way : rig.ways()) {
            const TimedRun run = rig.run(way, vector_add);
            if (!run.captured.status.succeeded()) {
                throw Failure(Cause::internal,
                              "The vector add failed: " + run.captured.output + run.captured.errors);
            }
            samples[way]["vector_add"].push_back(run.seconds);
        }
        for (const char* mode : {"launches", "copies", "events"}) {
            for (const Way way : rig.ways()) {
                std::istringstream lines(rig.run_probe(way, mode).captured.output);
                double value = 0;
                for (std::string name; lines >> name >> value;) {
                    samples[way][name].push_back(value);
                }
            }
        }
    }
    rig.run_probe(Way::forwarded, "one-of-each");
    if (const auto round_trips = rig.last_report().round_trips) {
        samples[Way::forwarded]["round_trips"].push_back(static_cast<double>(*round_trips));
    }
    return samples;
}

std::vector<Measure> judge(std::map<Way, Samples> samples, const LoopbackLink& link) {
    const double least_rate = (is_behind_link() ? 0.9 : 0.7) * link.bytes_per_second;
    const auto local = [&](const char* name, double factor = 1, double extra = 0) {
        const Figure figure = median(samples[Way::local][name]);
        return figure ? Figure(*figure * factor + extra) : std::nullopt;
    };
    const auto measure = [&](const char* name, Unit unit, Figure least, Figure most) {
        return Measure{name, unit, local(name), median(samples[Way::forwarded][name]), least, most};
    };
    const auto near_local = [&](const char* name, Unit unit, double tolerance) {
        return measure(name, unit, local(name, 1 - tolerance), local(name, 1 + tolerance));
    };
    return {
        measure("vector_add", milliseconds, {}, is_behind_link() ? Figure() : local("vector_add", 0.2)),
        measure("launches", milliseconds, {}, local("launches", 1.05)),
        measure("launch_and_synchronize", microseconds, {},
                local("launch_and_synchronize", 1, 1.5 * link.round_trip_s)),
        measure("copy_in", gigabytes_per_second, least_rate, {}),
        measure("copy_out", gigabytes_per_second, least_rate, {}),
        near_local("kernel_100us", microseconds, 0.05),
        near_local("kernel_100us_synchronized", microseconds, 0.05),
        near_local("kernel_10ms", milliseconds, 0.05),
        near_local("host_code", milliseconds, 0.10),
        near_local("host_code_over_clock", times, 0.10),
        measure("round_trips", trips, {}, 3),
    };
}

} // namespace

void bench_forwarding(const Options& options) {
    BenchRig rig;
    const LoopbackLink link = link_in_use();
    const Figure break_even = options.link ? find_break_even(rig, link, options.repeats) : std::nullopt;
    std::vector<cli::JsonObject> objects;
    std::vector<cli::Row> rows;
    for (const Measure& measure : judge(collect(rig, options.repeats), link)) {
        const Figure times_local = ratio(measure.forwarded, measure.local);
        objects.push_back(cli::JsonObject()
                              .add("name", measure.name)
                              .add("local", measure.local)
                              .add("forwarded", measure.forwarded)
                              .add("ratio", times_local)
                              .add("least", measure.least)
                              .add("most", measure.most)
                              .add("met", measure.is_met()));
        rows.push_back({measure.name, measure.unit.name, measure.show(measure.local),
                        measure.show(measure.forwarded), format(times_local, 2), measure.target(),
                        verdict(measure.is_met())});
    }
    if (options.json) {
        cli::print(cli::JsonObject()
                       .add("hardware", rig.hardware_json())
                       .add("repeats", options.repeats)
                       .add("tcp_round_trip_s", link.round_trip_s)
                       .add("tcp_bytes_per_s", link.bytes_per_second)
                       .add("link", link_json(options.link, link))
                       .add("break_even_bytes", break_even)
                       .add("measures", objects)
                       .text());
        return;
    }
    cli::print(rig.hardware_text());
    if (options.link) {
        cli::print(link_text(*options.link, link));
        cli::print("Forwarding is faster up to " + format(break_even, 0, 1e-6) + " MB copied.");
    }
    cli::print("Medians of " + std::to_string(options.repeats) +
               ". Plain TCP: " + format(link.round_trip_s, 1, 1e6) + " us a round trip, " +
               format(link.bytes_per_second, 2, 1e-9) + " GB/s.\n");
    cli::print_table({"measure", "unit", "local", "forwarded", "ratio", "target", ""}, rows, "");
}

} // namespace warproom::bench
