#include "app/cli/launch/trace_file.hpp"

#include "app/terminal/output.hpp"
#include "core/failure/failure.hpp"

#include <cxxabi.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <fstream>
#include <map>
#include <memory>
#include <set>
#include <span>

namespace warproom::cli {
namespace {

using Kind = TraceEntry::Kind;

/// An entry, placed on the program's clock.
struct Bar {
    const TraceEntry* entry = nullptr;
    std::int64_t start_ns = 0;
    std::int64_t end_ns = 0;
    const char* time = "unknown";
    std::int64_t device_ns = 0;
};

bool is_on_device(const TraceEntry& entry) {
    return entry.kind < Kind::wait;
}

/// What a copy or a fill takes of a spell that it shares: only to tell it from a kernel beside it.
double likely_ns(const TraceEntry& entry, bool goes_on) {
    constexpr double chunk = 1 << 20;
    const auto bytes = static_cast<double>(entry.bytes);
    return entry.kind == Kind::host_copy ? (goes_on ? std::min(bytes, chunk) : bytes) / 25 : bytes / 500;
}

/// The worker times a spell as a whole. Its kernels get equal shares of what its copies leave.
void place(std::span<Bar*> bars, double length_ns, bool last_goes_on, std::int64_t& device_free_ns) {
    const auto is_kernel = [](const Bar* bar) { return bar->entry->kind == Kind::kernel; };
    const auto weight = [&](const Bar* bar) {
        return 1 + likely_ns(*bar->entry, last_goes_on && bar == bars.back());
    };
    const auto kernels = static_cast<double>(std::ranges::count_if(bars, is_kernel));
    double copies_weight = 0;
    for (const Bar* bar : bars) {
        copies_weight += is_kernel(bar) ? 0 : weight(bar);
    }
    const double copies_ns = kernels == 0 ? length_ns : std::min(copies_weight, length_ns / 2);
    for (Bar* bar : bars) {
        const double share =
            is_kernel(bar) ? (length_ns - copies_ns) / kernels : copies_ns * weight(bar) / copies_weight;
        const bool is_first_part = bar->device_ns == 0;
        bar->device_ns += std::max<std::int64_t>(static_cast<std::int64_t>(share), 1);
        if (is_first_part) {
            bar->start_ns = std::max(bar->entry->start_ns, device_free_ns);
            bar->time = share >= 0.9 * length_ns ? "measured" : "estimated";
        }
        bar->end_ns = bar->start_ns + bar->device_ns;
        // A copy that kept the program waiting lasted, with the network, until the function returned.
        if (bar->entry->kind == Kind::host_copy && bar->entry->end_ns > bar->end_ns) {
            bar->end_ns = bar->entry->end_ns;
            bar->time = "measured";
        }
        device_free_ns = bar->end_ns;
    }
}

std::vector<Bar> lay_out(const Trace& trace) {
    std::vector<Bar> bars;
    for (const TraceEntry& entry :
         std::span(trace.entries).first(std::min(trace.entry_count, Trace::most_entries))) {
        const bool is_timed = !is_on_device(entry) && entry.end_ns != 0;
        bars.push_back({&entry, entry.start_ns, is_timed ? entry.end_ns : entry.start_ns,
                        is_timed ? "measured" : "unknown"});
    }
    std::vector<Bar*> work;
    for (Bar& bar : bars) {
        if (is_on_device(*bar.entry)) {
            work.push_back(&bar);
        }
    }
    const auto call_of = [](const Bar* bar) { return bar->entry->call; };
    std::ranges::sort(work, {}, call_of);
    const auto spells = std::span(trace.spells).first(std::min(trace.spell_count, Trace::most_spells));
    std::int64_t device_free_ns = 0;
    for (const BusySpell& spell : spells) {
        const auto first = std::ranges::lower_bound(work, spell.first_call, {}, call_of);
        const auto end = std::ranges::upper_bound(first, work.end(), spell.last_call, {}, call_of);
        if (first == end) {
            continue;
        }
        // Work that was left out of the trace had its part of the spell too.
        const bool is_cut =
            trace.left_out != 0 && end == work.end() && call_of(work.back()) < spell.last_call;
        const double part = is_cut ? (call_of(work.back()) - spell.first_call + 1.0) /
                                         (spell.last_call - spell.first_call + 1.0)
                                   : 1;
        const bool goes_on = &spell != &spells.back() && (&spell)[1].first_call == call_of(end[-1]);
        place({first, end}, static_cast<double>(spell.length_ns) * part, goes_on, device_free_ns);
        if (is_cut) {
            work.back()->time = "estimated";
        }
    }
    // Work that was never seen to end began, at the earliest, when the rest had.
    for (Bar* bar : work) {
        if (bar->device_ns == 0 && bar->entry->call > (spells.empty() ? 0 : spells.back().last_call)) {
            bar->start_ns = bar->end_ns = std::max(bar->start_ns, device_free_ns);
        }
    }
    return bars;
}

/// "void (anonymous namespace)::scale<float, 3>(float*)" becomes "scale<float, 3>".
std::string readable(std::string symbol) {
    // With separate compilation, nvcc puts the file before a static kernel's name.
    if (const std::size_t mangled = symbol.find("__Z");
        symbol.starts_with("__nv_static_") && mangled != std::string::npos) {
        symbol.erase(0, mangled + 1);
    }
    const std::unique_ptr<char, decltype(&std::free)> whole(
        symbol.starts_with("_Z") ? abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr) : nullptr,
        std::free);
    std::string name = whole ? whole.get() : symbol;
    for (const std::string_view noise : {"(anonymous namespace)::", "void "}) {
        for (std::size_t at = 0;
             (at = name.find(noise)) != std::string::npos && (at == 0 || noise[0] == '(');) {
            name.erase(at, noise.size());
        }
    }
    if (whole && name.ends_with(')')) {
        std::size_t at = name.size() - 1;
        for (int depth = 1; depth > 0 && at > 0;) {
            --at;
            depth += name[at] == ')' ? 1 : name[at] == '(' ? -1 : 0;
        }
        name.resize(at);
    }
    // A library's templates run to pages.
    constexpr std::size_t longest = 80;
    if (const std::size_t bracket = name.find('<'); name.size() > longest && bracket != std::string::npos) {
        const std::size_t scope = name.rfind(':', bracket);
        const std::size_t start = scope == std::string::npos ? 0 : scope + 1;
        name = name.substr(start, bracket - start) + "<...>";
    }
    return name;
}

std::string microseconds(std::int64_t ns) {
    ns = std::max<std::int64_t>(ns, 0);
    return std::to_string(ns / 1000) + "." + std::to_string(1000 + ns % 1000).substr(1);
}

std::string dimensions(const std::array<std::uint32_t, 3>& size) {
    return '"' + std::to_string(size[0]) + " x " + std::to_string(size[1]) + " x " + std::to_string(size[2]) +
           '"';
}

const char* category(Kind kind) {
    return kind == Kind::kernel ? "kernel"
           : kind == Kind::fill ? "fill"
           : kind == Kind::wait ? "wait"
           : kind < Kind::wait  ? "copy"
                                : "setup";
}

std::string title(const char* what, std::uint64_t lane, const std::string& name) {
    return R"({"ph":"M","pid":1,"tid":)" + std::to_string(lane) + R"(,"name":")" + what +
           R"(","args":{"name":)" + to_json(name) + "}}";
}

void keep_timeline(RunId run, const std::string& timeline) {
    constexpr std::size_t most_kept = 50;
    constexpr std::size_t slack = 10;
    namespace fs = std::filesystem;
    try {
        const Path folder = make_private_folder(Home::current().state_folder() / "timelines");
        const Path file = folder / (std::to_string(number(run)) + ".json");
        // Not write_file: no run should wait for the disk on account of its timeline.
        const Path draft = file.string() + ".draft";
        if ((std::ofstream(draft) << timeline << std::flush).good()) {
            fs::rename(draft, file);
        }
        const std::vector<fs::directory_entry> kept(fs::directory_iterator(folder), {});
        if (kept.size() > most_kept + slack) {
            std::multimap<fs::file_time_type, Path> by_age;
            for (const fs::directory_entry& each : kept) {
                by_age.emplace(each.last_write_time(), each.path());
            }
            for (; by_age.size() > most_kept; by_age.erase(by_age.begin())) {
                fs::remove(by_age.begin()->second);
            }
        }
    } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): the run itself went as it went
    }
}

} // namespace

std::string chrome_trace(const Trace& trace, const std::string& program, const Admission& admission) {
    constexpr std::uint64_t mirror_lane = 1'000'000;
    std::map<std::uint32_t, std::string> names;
    std::set<std::uint64_t> lanes;
    std::string events;
    for (const Bar& bar : lay_out(trace)) {
        const TraceEntry& entry = *bar.entry;
        std::string& name = names[entry.name];
        if (name.empty()) {
            const std::size_t start = std::min<std::size_t>(entry.name, trace.names.size());
            const char* const text = trace.names.data() + start;
            name = to_json(readable({text, ::strnlen(text, trace.names.size() - start)}));
        }
        const std::uint64_t lane = !is_on_device(entry) ? 0
                                   : entry.stream == TraceEntry::mirror_stream
                                       ? mirror_lane
                                       : entry.stream + std::uint64_t{1};
        lanes.insert(lane);
        events += ",\n{\"ph\":\"X\",\"pid\":1,\"tid\":" + std::to_string(lane) + R"(,"cat":")" +
                  category(entry.kind) + R"(","name":)" + name + R"(,"ts":)" + microseconds(bar.start_ns) +
                  R"(,"dur":)" + microseconds(bar.end_ns - bar.start_ns) + R"(,"args":{"time":")" + bar.time +
                  '"';
        if (entry.grid[0] != 0) {
            events += R"(,"grid":)" + dimensions(entry.grid) + R"(,"block":)" + dimensions(entry.block);
        }
        events += entry.bytes != 0 ? R"(,"bytes":)" + std::to_string(entry.bytes) + "}}" : "}}";
    }
    std::string text = R"({"displayTimeUnit":"ms","otherData":)" +
                       JsonObject()
                           .add("program", program)
                           .add("device", admission.device)
                           .add("run", number(admission.run))
                           .add("left_out", trace.left_out)
                           .text() +
                       ",\"traceEvents\":[\n" + title("process_name", 0, program + " on " + admission.device);
    for (const std::uint64_t lane : lanes) {
        text += ",\n" + title("thread_name", lane,
                              lane == 0             ? "Program"
                              : lane == 1           ? "Default stream"
                              : lane == mirror_lane ? "Managed and mapped memory"
                                                    : "Stream " + std::to_string(lane - 1));
    }
    return text + events + "\n]}\n";
}

void save_timeline(int descriptor, const std::string& program, const Admission& admission,
                   const std::optional<Path>& copy) {
    // Read, not mapped, as a program that is left running goes on writing.
    const auto trace = std::make_unique<Trace>();
    if (::pread(descriptor, trace.get(), sizeof(Trace), 0) != sizeof(Trace)) {
        return;
    }
    const std::string timeline = chrome_trace(*trace, program, admission);
    keep_timeline(admission.run, timeline);
    if (copy && !(std::ofstream(*copy) << timeline << std::flush).good()) {
        say(system_failure(Cause::bad_input, "Could not save the timeline as " + copy->string()).what());
    }
}

std::string summarise(const std::string& device, const RunReport& report) {
    const auto time = [](double seconds) {
        const double rounded =
            seconds < 0.01 ? std::round(seconds * 1e5) / 1e5 : std::round(seconds * 1e3) / 1e3;
        return seconds < 1 ? format_number(rounded * 1000) + " ms"
                           : format_number(std::round(seconds * 100) / 100) + " s";
    };
    const double wall_s = report.wall_s.value_or(0);
    std::string line = "took " + time(wall_s) + " on " + device;
    if (report.gpu_s && report.forwarding_s && wall_s > 0) {
        line += "; the device worked for " + time(*report.gpu_s) + ", and the network took " +
                format_number(std::round(100 * std::min(*report.forwarding_s / wall_s, 1.0))) +
                "% of the time";
    }
    return line;
}

} // namespace warproom::cli
