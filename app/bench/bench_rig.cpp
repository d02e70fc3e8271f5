#include "app/bench/bench_rig.hpp"

#include "core/home/installation.hpp"
#include "core/protocol/data_path.hpp"

#include <algorithm>
#include <csignal>
#include <iomanip>
#include <sstream>
#include <thread>

namespace warproom::bench {
namespace {

using namespace std::chrono_literals;

/// What follows `label` on the first line of `file` that has it.
std::string line_after(const Path& file, const std::string& label) {
    const std::string text = read_file(file).value_or("");
    const std::size_t found = text.find(label);
    if (found == std::string::npos) {
        return "unknown";
    }
    const std::size_t start = text.find_first_not_of(" \t:", found + label.size());
    return text.substr(start, text.find('\n', start) - start);
}

std::string processor() {
    return line_after("/proc/cpuinfo", "model name");
}

std::string driver() {
    std::istringstream words(line_after("/proc/driver/nvidia/version", "NVRM version"));
    for (std::string word; words >> word;) {
        if (word.find_first_not_of("0123456789.") == std::string::npos) {
            return word;
        }
    }
    return "none";
}

/// The toolkit's own libraries, in the layouts of NVIDIA's installer and of conda.
std::string toolkit_libraries() {
    const std::optional<Path> nvcc = find_program("nvcc");
    if (!nvcc) {
        throw Failure(Cause::not_found,
                      "The benchmarks need nvcc. Install the CUDA Toolkit, or put it in PATH.");
    }
    const Path toolkit = std::filesystem::canonical(*nvcc).parent_path().parent_path();
    return (toolkit / "lib64").string() + ":" + (toolkit / "lib").string();
}

} // namespace

std::string local_libraries() {
    std::string folders = toolkit_libraries();
    const char* inherited = std::getenv("LD_LIBRARY_PATH");
    std::istringstream others(inherited != nullptr ? inherited : "");
    for (std::string folder; std::getline(others, folder, ':');) {
        folders += folder == library_folder() ? "" : ":" + folder;
    }
    return folders;
}

std::string gencode_flag(int architecture) {
    const std::string number = std::to_string(architecture);
    return ("-gencode=arch=compute_" + number).append(",code=sm_").append(number);
}

double seconds_since(Clock::time_point start) {
    return std::chrono::duration<double>(Clock::now() - start).count();
}

void on_spare_cores(std::size_t count, const std::function<void(std::size_t)>& work) {
    in_parallel(count, std::max(std::thread::hardware_concurrency() / 4, 1U), work);
}

Figure median(std::vector<double> values) {
    if (values.empty()) {
        return std::nullopt;
    }
    std::ranges::sort(values);
    return (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
}

Figure ratio(Figure numerator, Figure denominator) {
    return numerator && denominator ? Figure(*numerator / *denominator) : std::nullopt;
}

std::string format(Figure figure, int decimals, double scale) {
    if (!figure) {
        return "-";
    }
    std::ostringstream text;
    text << std::fixed << std::setprecision(decimals) << *figure * scale;
    return text.str();
}

std::string verdict(std::optional<bool> is_met) {
    if (!is_met) {
        return "-";
    }
    return *is_met ? "met" : "MISSED";
}

BenchRig::BenchRig()
    : lab_(LabAccess::open(Home::current())), hub_(lab_.client()),
      target_(hub_.call(api::GetBuildTarget{.voucher = lab_.voucher()})),
      folder_(make_private_folder(Home::current().cache_folder() / ("bench-" + std::to_string(::getpid())))) {
    probe_ = build(shared_data_folder() / "bench" / "probe.cu", {"-O2"});
    if (target_.kind == DeviceKind::cuda) {
        wake_local_driver();
    }
    if (!driver_keeper_) {
        cli::say("no GPU in this machine can run the programs directly, so there is nothing to compare with");
    }
}

BenchRig::~BenchRig() {
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
}

void BenchRig::wake_local_driver() {
    local_libraries_ = local_libraries();
    Command keeper = command(Way::local, probe_, {"stay-awake"});
    keeper.input = keeper.output = Redirect::pipe();
    keeper.errors = Redirect::null();
    keeper.parent_death_signal = SIGKILL;
    Process process(keeper);
    if (char first = 0; ::read(process.output().get(), &first, 1) == 1) {
        driver_keeper_ = std::move(process);
        ways_ = {Way::local, Way::forwarded};
    }
}

Path BenchRig::build(const Path& source, const std::vector<std::string>& flags) {
    Path program = folder_ / (source.stem().string() + "-" + std::to_string(++built_));
    Command nvcc{.program = "nvcc", .arguments = {source, "-o", program}, .errors_join_output = true};
    for (const int architecture : target_.architectures) {
        nvcc.arguments.push_back(gencode_flag(architecture));
    }
    nvcc.arguments.insert(nvcc.arguments.end(), flags.begin(), flags.end());
    const Captured compiled = run_and_capture(nvcc);
    if (!compiled.status.succeeded()) {
        throw Failure(Cause::bad_input,
                      source.string() + " does not compile:\n" + compiled.output + compiled.errors);
    }
    return program;
}

Command BenchRig::command(Way way, const Path& program, const std::vector<std::string>& arguments) const {
    Command command{.program = program, .arguments = arguments};
    if (way == Way::local) {
        // With no launcher, a program that still found Warproom's runtime would fail rather than be timed.
        command.environment = {{"LD_LIBRARY_PATH", local_libraries_}, {launcher_variable, std::nullopt}};
    } else {
        command.environment = {{"CUDA_VISIBLE_DEVICES", ""}};
    }
    return command;
}

TimedRun BenchRig::run(Way way, const Path& program, const std::vector<std::string>& arguments) {
    // Lets the run before finish cleaning up, so that neither way is charged for the other.
    std::this_thread::sleep_for(100ms);
    if (way == Way::forwarded) {
        const std::vector<Run> runs = hub_.call(api::ListRuns{.last = 1}).runs;
        last_run_ = runs.empty() ? RunId{} : runs.back().id;
    }
    const Command prepared = command(way, program, arguments);
    const auto start = Clock::now();
    Captured captured = run_and_capture(prepared);
    return {std::move(captured), seconds_since(start)};
}

TimedRun BenchRig::run_probe(Way way, const std::string& mode, std::optional<std::size_t> bytes) {
    TimedRun timed = run(way, probe_, bytes ? std::vector{mode, std::to_string(*bytes)} : std::vector{mode});
    if (!timed.captured.status.succeeded()) {
        throw Failure(Cause::internal, "The '" + mode + "' probe " + timed.captured.status.describe() + ": " +
                                           timed.captured.errors);
    }
    return timed;
}

RunReport BenchRig::last_report() {
    const std::string person = hub_.call(api::WhoAmI{}).person.login;
    for (int tries = 0; tries < 250; ++tries) {
        for (const Run& run : hub_.call(api::ListRuns{.last = 20}).runs) {
            if (run.id > last_run_ && run.person == person && run.report) {
                return *run.report;
            }
        }
        std::this_thread::sleep_for(20ms);
    }
    throw Failure(Cause::not_found, "The hub has no record of the last program, so it did not run through "
                                    "Warproom. Build it with 'nvcc -cudart shared', or give its .cu file.");
}

cli::JsonObject hardware_json(const std::string& device) {
    return cli::JsonObject()
        .add("device", device)
        .add("driver", driver())
        .add("processor", processor())
        .add("cores", std::thread::hardware_concurrency());
}

std::string hardware_text(const std::string& device) {
    return device + "; driver " + driver() + "; " + processor() + ", " +
           std::to_string(std::thread::hardware_concurrency()) + " cores";
}

} // namespace warproom::bench
