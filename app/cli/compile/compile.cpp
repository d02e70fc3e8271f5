#include "app/cli/compile/compile.hpp"

#include "app/cli/compile/build_inputs.hpp"
#include "app/cli/compile/built_program.hpp"
#include "app/cli/compile/host_compilation.hpp"
#include "app/cli/shell/build_commands.hpp"
#include "app/shell_hook/variables.hpp"
#include "app/terminal/output.hpp"
#include "core/home/installation.hpp"

#include <poll.h>

#include <algorithm>
#include <set>
#include <sstream>

namespace warproom::cli {
namespace {

using Arguments = std::vector<std::string>;

Path require_nvcc() {
    if (const auto nvcc = find_nvcc()) {
        return *nvcc;
    }
    throw Failure(Cause::not_found, "nvcc was not found. Install the CUDA Toolkit " WARPROOM_CUDA_MAJOR
                                    ", and put its bin folder "
                                    "in PATH, or compile on the server with 'warproom run --on-server'.");
}

Arguments cpu_flags(const std::vector<CompilerFlag>& flags) {
    Arguments words;
    for (const CompilerFlag& flag : flags) {
        if (flag.use != CompilerFlag::Use::chosen_by_run && flag.spelled() != "-lcudart") {
            words.push_back(flag.spelled());
        }
    }
    return words;
}

Arguments nvcc_flags(const Build& build, const Path& nvcc) {
    Arguments words;
    std::istringstream link_flags(forwarding_link_flags);
    for (std::string word; link_flags >> word;) {
        words.push_back(word);
    }
    // Machine code for each GPU spares the driver a compilation at every first run.
    const std::set<int> architectures(build.target.architectures.begin(), build.target.architectures.end());
    for (const int architecture : architectures) {
        const std::string number = std::to_string(architecture);
        words.push_back(
            std::string("-gencode=arch=compute_").append(number).append(",code=sm_").append(number));
    }
    for (const CompilerFlag& flag : build.flags) {
        if (flag.use != CompilerFlag::Use::chosen_by_run) {
            words.push_back(flag.spelled());
        }
    }
    // Toolkits from conda and pip keep their libraries where nvcc does not look.
    words.push_back("-L" + (std::filesystem::canonical(nvcc).parent_path().parent_path() / "lib").string());
    return words;
}

bool has_toolkit_library(const std::string& name) {
    std::error_code missing;
    const Path toolkit =
        std::filesystem::canonical(find_nvcc().value_or(""), missing).parent_path().parent_path();
    return !missing &&
           std::ranges::any_of(std::array{"lib64", "lib", "lib/x86_64-linux-gnu"}, [&](const char* folder) {
               return exists(toolkit / folder / ("lib" + name + ".so"), missing);
           });
}

/// A source that includes one of NVIDIA's libraries is linked with it.
void add_implied_libraries(const std::vector<Path>& sources, Arguments& flags) {
    constexpr std::pair<const char*, const char*> libraries[]{
        {"cublas_v2.h", "-lcublas"}, {"curand.h", "-lcurand"}, {"cufft.h", "-lcufft"}};
    for (const Path& source : sources) {
        std::istringstream lines(read_file(source).value_or(""));
        for (std::string line; std::getline(lines, line);) {
            for (const auto& [header, flag] : libraries) {
                if (line.starts_with("#include") && line.find(header) != std::string::npos &&
                    std::ranges::count(flags, flag) == 0 && has_toolkit_library(flag + 2)) {
                    flags.emplace_back(flag);
                }
            }
        }
    }
}

class Compilation {
public:
    explicit Compilation(const Build& build)
        : build_(build), on_cpu_(build.target.kind == DeviceKind::cpu),
          compiler_(on_cpu_ ? installed_program("warproom-cpu-compiler") : require_nvcc()),
          flags_(on_cpu_ ? cpu_flags(build.flags) : nvcc_flags(build, compiler_)) {
        flags_.push_back("-I" + bundled_headers_folder().string());
        if (build.checked) {
            flags_.emplace_back(on_cpu_ ? "--check" : "-lineinfo");
        }
        flags_ = link_shared(std::move(flags_));
        add_implied_libraries(build.sources, flags_);
    }

    /// With no cache. Returns the status to exit with.
    int build_once(const Path& program) const {
        if (!on_cpu_ && !find_program("gcc")) {
            throw Failure(Cause::not_found, "nvcc needs gcc and g++, which were not found.");
        }
        Command command{.program = compiler_,
                        .arguments = {build_.sources.begin(), build_.sources.end()},
                        .output = Redirect::to(STDERR_FILENO)};
        command.arguments.insert(command.arguments.end(), {"-o", program});
        command.arguments.insert(command.arguments.end(), flags_.begin(), flags_.end());
        const ExitStatus status = Process(command).wait();
        return status.succeeded()                       ? exit_success
               : on_cpu_ && status.code == exit_not_run ? exit_not_run
                                                        : exit_failure;
    }

    std::string recipe() const { return recipe_of(build_, compiler_, flags_); }

    Compiled build_into(CacheEntry& entry, const Interruptions& interruptions) const {
        const Path draft = entry.begin_build();
        const Path program = draft / "program";
        const Path depfile = draft / "program.d";
        std::set<Path> inputs;
        for (const Arguments& step : steps(program, depfile)) {
            Command command{
                .program = compiler_,
                .arguments = step,
                .environment = {{shell_variable, {}}}, // a shell around us may have another device
                .input = Redirect::null(),
                .output = Redirect::to(STDERR_FILENO)};
            command.arguments.insert(command.arguments.end(), flags_.begin(), flags_.end());
            const Ending ending = Child(command).wait(interruptions);
            if (ending.interruption != 0 || !ending.status.succeeded()) {
                entry.abandon_build();
                return {.interruption = ending.interruption};
            }
            read_depfile(depfile, inputs);
        }
        if (const BuiltProgram built = on_cpu_ ? BuiltProgram{} : inspect_built_program(program);
            built.links_runtime && built.obstacle) {
            entry.abandon_build();
            throw Failure(Cause::bad_input, "The program that " + compiler_.string() + " made " +
                                                *built.obstacle +
                                                " Put the bin folder of the CUDA Toolkit " WARPROOM_CUDA_MAJOR
                                                " first in PATH.");
        }
        add_own_libraries(build_.flags, inputs);
        return {.program = entry.publish(program, {inputs.begin(), inputs.end()})};
    }

private:
    std::vector<Arguments> steps(const Path& program, const Path& depfile) const {
        Arguments whole = on_cpu_ ? Arguments{"--depfile", depfile} : Arguments{"-MD", "-MF", depfile};
        whole.insert(whole.end(), build_.sources.begin(), build_.sources.end());
        whole.insert(whole.end(), {"-o", program});
        std::vector<Arguments> all{whole};
        // nvcc's depfile covers only its last source.
        for (std::size_t index = 0; !on_cpu_ && index + 1 < build_.sources.size(); ++index) {
            all.push_back({"-M", "-MF", depfile, build_.sources[index]});
        }
        return all;
    }

    const Build& build_;
    bool on_cpu_;
    Path compiler_;
    Arguments flags_;
};

/// Empty for CUDA.
std::unique_ptr<HostCompilation> host_compilation(const Build& build) {
    const Language language = language_of(build.sources, build.flags);
    return language == Language::opencl ? opencl_compilation(build)
           : language == Language::java ? java_compilation(build)
                                        : nullptr;
}

Compiled find_or_build(const auto& compilation, const Build& build, const std::string& purpose,
                       const Home& home, const Interruptions& interruptions) {
    CacheEntry entry(home, compilation.recipe(), build.sources.front().stem());
    if (auto program = entry.find()) {
        return {.program = std::move(program)};
    }
    // Waiting in the lock itself would leave Ctrl-C unanswered.
    while (!entry.try_lock()) {
        pollfd interrupted{interruptions.descriptor(), POLLIN, 0};
        ::poll(&interrupted, 1, 20);
        if (const auto signal = interruptions.take()) {
            return {.interruption = signal->number};
        }
    }
    if (auto program = entry.find()) {
        return {.program = std::move(program)};
    }
    say("compiling " + build.sources.front().filename().string() + purpose);
    return compilation.build_into(entry, interruptions);
}

} // namespace

Compiled compile(const Build& build, const Home& home, const Interruptions& interruptions) {
    if (const auto host = host_compilation(build)) {
        return find_or_build(*host, build, "", home, interruptions);
    }
    const bool on_cpu = build.target.kind == DeviceKind::cpu;
    return find_or_build(Compilation(build), build,
                         " for " + (on_cpu ? "the CPU device" : build.target.description), home,
                         interruptions);
}

int compile_on_node(const Arguments& arguments) {
    constexpr std::size_t fixed_words = 3;
    if (arguments.size() <= fixed_words) {
        throw WrongUsage("There is nothing to compile.");
    }
    const auto architecture = static_cast<int>(std::strtol(arguments[0].c_str(), nullptr, 10));
    Build build{.target = {architecture == 0 ? DeviceKind::cpu : DeviceKind::cuda, {architecture}},
                .checked = arguments[1] == "checked"};
    if (arguments[1] == "shared") {
        build.flags = {{"-shared"}, {"-Xcompiler=-fPIC"}};
    }
    for (Words words{std::span(arguments).subspan(fixed_words)}; !words.empty();) {
        if (auto flag = take_compiler_flag(words)) {
            build.flags.push_back(std::move(*flag));
        } else if (const std::string word = words.take(); is_source(word) && !word.starts_with('-')) {
            build.sources.emplace_back(word);
        } else {
            throw WrongUsage("'" + word + "' is neither a source file nor a flag that Warproom knows.");
        }
    }
    const Path program = std::filesystem::absolute(arguments[2]);
    std::filesystem::create_directories(program.parent_path());
    try {
        const auto host = host_compilation(build);
        return host ? host->build_once(program) : Compilation(build).build_once(program);
    } catch (const Failure& failure) {
        say(failure.what());
        return failure.cause() == Cause::not_found ? exit_not_run : exit_failure;
    }
}

std::optional<Path> find_nvcc() {
    std::vector<Path> candidates;
    const char* inherited = std::getenv("PATH");
    std::istringstream path(inherited != nullptr ? inherited : "");
    for (std::string folder; std::getline(path, folder, ':');) {
        candidates.push_back(Path(folder) / "nvcc");
    }
#ifdef WARPROOM_NVCC
    candidates.emplace_back(WARPROOM_NVCC);
#endif
    candidates.emplace_back("/usr/local/cuda/bin/nvcc");
    const auto found =
        std::ranges::find_if(candidates, [](const Path& file) { return ::access(file.c_str(), X_OK) == 0; });
    return found != candidates.end() ? std::optional(std::filesystem::absolute(*found)) : std::nullopt;
}

Path bundled_headers_folder() {
    return shared_data_folder() / "include";
}

Path java_library() {
    return shared_data_folder() / "java" / "warproom.jar";
}

} // namespace warproom::cli
