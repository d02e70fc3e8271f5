#include "gpu/devices/cpu/compiler/build.hpp"

#include "core/failure/failure.hpp"
#include "core/process/capture.hpp"
#include "core/protocol/findings.hpp"
#include "gpu/devices/cpu/compiler/registration.hpp"
#include "gpu/devices/cpu/compiler/retarget.hpp"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <fstream>
#include <future>
#include <semaphore>

namespace warproom::gpu::cpu {
namespace {

Words operator+(Words left, const Words& right) {
    left.insert(left.end(), right.begin(), right.end());
    return left;
}

const Words unoptimised_bitcode = {"-emit-llvm", "-Xclang", "-disable-llvm-passes",
                                   "-fdebug-compilation-dir=."};

std::atomic<int> ending_signal = 0;

/// Puts off the end that Ctrl-C or SIGTERM asks for until it is destroyed, so that no scratch files are left.
class DelayedEnd {
public:
    DelayedEnd() {
        for (const int number : {SIGINT, SIGTERM}) {
            std::signal(number, [](int received) { ending_signal = received; });
        }
    }
    DelayedEnd(const DelayedEnd&) = delete;
    DelayedEnd& operator=(const DelayedEnd&) = delete;
    ~DelayedEnd() {
        if (ending_signal != 0) {
            std::signal(ending_signal, SIG_DFL);
            std::raise(ending_signal);
        }
    }
};

class ScratchFolder {
public:
    ScratchFolder() {
        std::string name = std::filesystem::temp_directory_path() / "warproom-cpu-XXXXXX";
        if (mkdtemp(name.data()) == nullptr) {
            throw system_failure(Cause::internal, "Cannot make the folder " + name);
        }
        path_ = name;
    }
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;
    ~ScratchFolder() {
        std::error_code ignored;
        remove_all(path_, ignored);
    }

    Path file(std::size_t number, const std::string& kind) const {
        return path_ / (std::to_string(number) + "." + kind);
    }

private:
    Path path_;
};

/// Unlike write_file, does not wait for the disk.
Path write_scratch(const Path& file, const std::string& content) {
    if (!(std::ofstream(file, std::ios::binary) << content << std::flush)) {
        throw system_failure(Cause::internal, "Cannot write " + file.string());
    }
    return file;
}

struct Step {
    bool succeeded = true;
    std::string diagnostics;
};

bool report(const Step& step) {
    std::fputs(step.diagnostics.c_str(), stderr);
    return step.succeeded;
}

class Build {
public:
    Build(const Options& options, const Toolchain& toolchain) : options_(options), toolchain_(toolchain) {}

    bool run() {
        if (!compile_all()) {
            return false;
        }
        if (options_.relocatable && !cuda_inputs().empty() && !report(make_shared_object(cuda_inputs()))) {
            return false;
        }
        if (!report(link())) {
            return false;
        }
        write_depfile();
        return true;
    }

private:
    /// Inputs go by their positions on the command line.
    using Inputs = std::vector<std::size_t>;

    Inputs cuda_inputs() const {
        Inputs found;
        for (std::size_t input = 0; input < options_.inputs.size(); ++input) {
            if (options_.inputs[input].language == Language::cuda) {
                found.push_back(input);
            }
        }
        return found;
    }

    std::vector<Path> files(const Inputs& inputs, const std::string& kind) const {
        std::vector<Path> found;
        for (const std::size_t input : inputs) {
            found.push_back(scratch_.file(input, kind));
        }
        return found;
    }

    bool compile_all() {
        std::vector<std::pair<std::future<Step>, std::future<Step>>> halves;
        for (std::size_t input = 0; input < options_.inputs.size(); ++input) {
            auto device = std::async(std::launch::async, &Build::compile_device_half, this, input);
            halves.emplace_back(std::async(std::launch::async, &Build::compile_host_half, this, input),
                                std::move(device));
        }
        bool succeeded = true;
        for (auto& [host_half, device_half] : halves) {
            const Step host = host_half.get();
            const Step device = device_half.get();
            // Both halves parse the whole file, and would mostly say the same.
            succeeded = report(host.succeeded && !device.succeeded ? device : host) && succeeded;
        }
        return succeeded;
    }

    Step clang(const Words& arguments) {
        free_cores_.acquire();
        const std::unique_ptr<Build, void (*)(Build*)> hold(
            this, [](Build* build) { build->free_cores_.release(); });
        if (ending_signal != 0) {
            return {false, ""};
        }
        const Captured result = run_and_capture(
            {.program = toolchain_.clang, .arguments = arguments, .parent_death_signal = SIGKILL});
        const std::string end =
            result.status.code || ending_signal != 0 ? "" : "clang " + result.status.describe() + ".\n";
        return {result.status.succeeded(), result.errors + end};
    }

    Words source_flags(std::size_t input, const std::string& half) const {
        const auto& [file, language] = options_.inputs[input];
        Words flags = options_.preprocessor_flags + Words{"-isystem", toolchain_.cuda_headers} +
                      Words{"-isystem", toolchain_.cuda_headers / "cccl"} +
                      Words{"-MMD", "-MTprogram", "-MF", scratch_.file(input, half + ".d")};
        if (language != Language::c) {
            // nvcc accepts what these warnings are about.
            flags = flags + Words{"-std=" + options_.standard, "-Wno-error=c++11-narrowing", "-Wno-register",
                                  "-Wno-vla-cxx-extension", "-Wno-reserved-user-defined-literal"};
        }
        return flags + (language == Language::cuda ? cuda_flags(input, half) : Words{}) + Words{"-c", file};
    }

    Words cuda_flags(std::size_t input, const std::string& half) const {
        const Words target = {"-xcuda", "--cuda-" + half + "-only", "--cuda-gpu-arch=sm_75",
                              options_.relocatable ? "-fgpu-rdc" : "-fno-gpu-rdc"};
        // 12.5 is the newest CUDA that clang 19 knows. It decides which launch calls clang emits.
        const Words version = {"-Xclang", "-target-sdk-version=12.5", "--cuda-feature=+ptx85",
                               "-Wno-unknown-cuda-version", "-Wno-unused-command-line-argument"};
        const Words headers = {"-nocudainc", "-nocudalib",
                               "-idirafter" + (toolchain_.own_headers / "fallback").string(), "-include",
                               toolchain_.own_headers / "prelude.cuh"};
        // Both halves must give a file's static kernels and variables the same names.
        const Words identity = {"-fuse-cuid=none", "-Xclang", "-cuid=" + std::to_string(input)};
        return target + version + headers + identity;
    }

    Step compile_host_half(std::size_t input) {
        const Language language = options_.inputs[input].language;
        if (language == Language::linker_input) {
            return {};
        }
        Words flags = source_flags(input, "host") + options_.host_flags;
        if (language == Language::cuda) {
            const Inputs all = cuda_inputs();
            const auto image = static_cast<std::uint32_t>(std::ranges::find(all, input) - all.begin());
            flags =
                flags + Words{"-Xclang", "-fcuda-include-gpubinary", "-Xclang",
                              write_scratch(scratch_.file(input, "placeholder"), image_placeholder(image))};
        }
        return options_.checked ? compile_with_call_sites(input, flags)
                                : clang(flags + Words{"-o", scratch_.file(input, "o")});
    }

    Step compile_with_call_sites(std::size_t input, const Words& flags) {
        const Path bitcode = scratch_.file(input, "host.bc");
        Step step = clang(Words{"-gline-tables-only"} + flags + unoptimised_bitcode + Words{"-o", bitcode});
        if (!step.succeeded) {
            return step;
        }
        mark_call_sites(bitcode, system_folders());
        const Step rest = clang(options_.host_flags + Words{"-c", bitcode, "-o", scratch_.file(input, "o")});
        return {rest.succeeded, step.diagnostics + rest.diagnostics};
    }

    std::vector<Path> system_folders() const {
        const Path clang_home = canonical(toolchain_.clang).parent_path().parent_path();
        return {toolchain_.cuda_headers,
                toolchain_.own_headers,
                clang_home / "lib",
                "/usr/include",
                "/usr/lib",
                "/usr/bin"};
    }

    Step compile_device_half(std::size_t input) {
        if (options_.inputs[input].language != Language::cuda) {
            return {};
        }
        // A mistake should fault, or loop for ever, as it does on a GPU, and not be optimised away.
        const Words forgiving = {"-fno-strict-aliasing", "-fno-delete-null-pointer-checks",
                                 "-fno-finite-loops", "-fno-strict-return"};
        Step step = clang(source_flags(input, "device") + forgiving + unoptimised_bitcode +
                          Words{"-O2", "-gline-tables-only", "-o", scratch_.file(input, "bc")});
        return step.succeeded && !options_.relocatable ? make_shared_object({input}) : step;
    }

    Step make_shared_object(const Inputs& inputs) {
        const Path object = scratch_.file(inputs.front(), "kernels.o");
        const std::string refusals = retarget({.bitcode = files(inputs, "bc"),
                                               .kernel_library = toolchain_.kernel_library,
                                               .system_folders = system_folders(),
                                               .object = object,
                                               .checked = options_.checked});
        if (!refusals.empty()) {
            return {false, refusals};
        }
        // With no C library named, the object takes whichever version the server has. The distant sections
        // leave unmapped addresses around the variables, so that a stray index faults.
        return clang({"-shared", "-nostdlib", "-s", "-Wl,-Bsymbolic,-z,noexecstack,-z,noseparate-code",
                      "-Wl,-Tdata=0x20000000,--section-start=" + std::string(end_section) + "=0x70000000",
                      object, "-lgcc", "-o", scratch_.file(inputs.front(), "so")});
    }

    Step link() {
        Words flags = {"--driver-mode=g++", "-o", options_.output};
        if (options_.checked) {
            flags.push_back(std::string("-Wl,--export-dynamic-symbol=") + call_site_symbol);
        }
        if (const Inputs inputs = cuda_inputs(); !inputs.empty()) {
            const std::string source =
                options_.relocatable
                    ? relocatable_registration_source(scratch_.file(inputs.front(), "so"), files(inputs, "o"))
                    : registration_source(files(inputs, "so"));
            flags = flags + Words{"-x", "c",    write_scratch(scratch_.file(0, "registration.c"), source),
                                  "-x", "none", registration_linker_flag};
        }
        for (std::size_t input = 0; input < options_.inputs.size(); ++input) {
            const auto& [file, language] = options_.inputs[input];
            flags.push_back(language == Language::linker_input ? file : scratch_.file(input, "o"));
        }
        return clang(flags + options_.linker_flags +
                     Words{"-L", toolchain_.cuda_libraries, "-l:libcudart.so.13", "-pthread"});
    }

    void write_depfile() const {
        if (!options_.depfile) {
            return;
        }
        std::string rule;
        for (const char letter : options_.output.string()) {
            rule += letter == ' ' ? "\\ " : std::string(1, letter);
        }
        rule += ':';
        for (std::size_t input = 0; input < options_.inputs.size(); ++input) {
            for (const char* kind : {"host.d", "device.d"}) {
                if (const auto part = read_file(scratch_.file(input, kind))) {
                    const std::size_t start = part->find(':') + 1;
                    rule += " \\\n" + part->substr(start, part->find_last_not_of('\n') + 1 - start);
                }
            }
        }
        write_scratch(*options_.depfile, rule + '\n');
    }

    const Options& options_;
    const Toolchain& toolchain_;
    DelayedEnd delayed_end_;
    ScratchFolder scratch_;
    std::counting_semaphore<> free_cores_{std::max(2U, std::thread::hardware_concurrency())};
};

} // namespace

bool build_program(const Options& options, const Toolchain& toolchain) {
    return Build(options, toolchain).run();
}

} // namespace warproom::gpu::cpu
