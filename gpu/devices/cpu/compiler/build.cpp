#include "gpu/devices/cpu/compiler/build.hpp"

#include "core/failure/failure.hpp"
#include "core/home/content_hash.hpp"
#include "core/process/process.hpp"
#include "core/protocol/findings.hpp"
#include "gpu/devices/cpu/compiler/registration.hpp"
#include "gpu/devices/cpu/compiler/retarget.hpp"
#include "gpu/devices/cpu/compiler/workshop.hpp"

#include <algorithm>
#include <array>
#include <future>
#include <sstream>

namespace warproom::gpu::cpu {
namespace {

Words operator+(Words left, const Words& right) {
    left.insert(left.end(), right.begin(), right.end());
    return left;
}

const Words unoptimised_bitcode = {"-emit-llvm", "-Xclang", "-disable-llvm-passes", "-gline-tables-only",
                                   "-fdebug-compilation-dir=."};
/// The host's flags go to every step of clang's, and were meant for g++.
const Words lenient = {"-Wno-unused-command-line-argument", "-Wno-unknown-warning-option"};

bool report(const Step& step) {
    // What clang's words mean to someone who knows nvcc.
    constexpr const char* install_openmp =
        "OpenMP needs clang's library for it: sudo apt install libomp-19-dev";
    static constexpr std::array<std::pair<const char*, const char*>, 4> hints = {
        {{"'omp.h' file not found", install_openmp},
         {"cannot find -lomp", install_openmp},
         {"reference to __global__ function", "The CPU device does not support launching from a kernel."},
         {"initialization is not supported for __shared__",
          "The CPU device does not support __shared__ objects with constructors, such as cuda::barrier."}}};
    std::fputs(step.diagnostics.c_str(), stderr);
    for (const auto& [words, hint] : hints) {
        if (step.diagnostics.find(words) != std::string::npos) {
            std::fprintf(stderr, "%s\n", hint);
        }
    }
    return step.succeeded;
}

/// Inputs go by their positions on the command line, and so do their scratch files.
class Build {
public:
    Build(const Options& options, const Toolchain& toolchain)
        : options_(options), toolchain_(toolchain), whole_(options.inputs.size()) {}

    bool run() {
        std::vector<std::future<Step>> compilations;
        for (std::size_t input = 0; input < whole_; ++input) {
            if (options_.inputs[input].language != Language::linker_input) {
                compilations.push_back(std::async(std::launch::async, &Build::compile, this, input));
            }
        }
        bool succeeded = true;
        for (std::future<Step>& compilation : compilations) {
            succeeded = report(compilation.get()) && succeeded;
        }
        if (!succeeded || !report(combine())) {
            return false;
        }
        write_depfiles();
        return true;
    }

private:
    Step clang(const Words& arguments) { return workshop_.run(toolchain_.clang, lenient + arguments); }
    Words host_flags() const {
        return options_.host_flags + (options_.uses_openmp ? Words{"-fopenmp"} : Words{});
    }
    Path output() const { return options_.output_of(options_.inputs.front()); }

    Path object_of(std::size_t input) const {
        const Input& given = options_.inputs[input];
        return given.language == Language::linker_input ? given.file
               : options_.product == Product::objects   ? options_.output_of(given)
                                                        : workshop_.file(input, "o");
    }

    /// Tells a relocatable file from all others that it may be linked with.
    std::string unit_name(std::size_t input) const {
        std::string recipe = absolute(options_.inputs[input].file).string();
        for (const std::string& flag : options_.preprocessor_flags) {
            recipe += '\0' + flag;
        }
        return content_hash(options_.relocatable ? recipe : "");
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

    Words source_flags(std::size_t input, const std::string& half) const {
        const auto& [file, language] = options_.inputs[input];
        Words flags = options_.preprocessor_flags + Words{"-isystem", toolchain_.cuda_headers} +
                      Words{"-isystem", toolchain_.cuda_headers / "cccl"} +
                      Words{"-MMD", "-MTprogram", "-MF", workshop_.file(input, half + ".d")};
        if (language != Language::c) {
            // nvcc accepts what these warnings are about.
            flags = flags + Words{"-std=" + options_.standard, "-Wno-error=c++11-narrowing", "-Wno-register",
                                  "-Wno-vla-cxx-extension", "-Wno-reserved-user-defined-literal"};
        }
        if (options_.has_stream_per_thread) {
            flags = flags + Words{"-DCUDA_API_PER_THREAD_DEFAULT_STREAM", "-Xclang",
                                  "-fgpu-default-stream=per-thread"};
        }
        return (language == Language::cuda ? cuda_flags(input, half)
                                           : Words{language == Language::c ? "-xc" : "-xc++"}) +
               flags + unoptimised_bitcode + Words{"-c", file, "-o", workshop_.file(input, half + ".bc")};
    }

    Words cuda_flags(std::size_t input, const std::string& half) const {
        const Words target = {"-xcuda", "--cuda-" + half + "-only", "--cuda-gpu-arch=sm_75",
                              options_.relocatable ? "-fgpu-rdc" : "-fno-gpu-rdc"};
        // 12.5 is the newest CUDA that clang 19 knows. It decides which launch calls clang emits.
        const Words version = {"-Xclang", "-target-sdk-version=12.5", "--cuda-feature=+ptx85",
                               "-Wno-unknown-cuda-version"};
        const Words headers = {"-nocudainc", "-nocudalib",
                               "-idirafter" + (toolchain_.own_headers / "fallback").string(), "-include",
                               toolchain_.own_headers / "prelude.cuh"};
        // Both halves must give a file's static kernels and variables the same names.
        const Words identity = {"-fuse-cuid=none", "-Xclang", "-cuid=" + unit_name(input)};
        return target + version + headers + identity;
    }

    Step compile(std::size_t input) {
        Words flags = source_flags(input, "host") + host_flags();
        if (options_.inputs[input].language != Language::cuda) {
            const Step host = clang(flags);
            return host.succeeded ? make_object(input, "", host.diagnostics) : host;
        }
        auto device_half = std::async(std::launch::async, &Build::compile_device_half, this, input);
        // Without a file to embed, clang would register no kernels.
        const Path placeholder = Workshop::write(workshop_.file(input, "placeholder"), "image");
        const Step host = clang(flags + Words{"-Xclang", "-fcuda-include-gpubinary", "-Xclang", placeholder});
        const Step device = device_half.get();
        // Both halves parse the whole file, and would mostly say the same.
        if (!host.succeeded || !device.succeeded) {
            return host.succeeded ? device : host;
        }
        const std::string code =
            read_file(workshop_.file(input, options_.relocatable ? "device.bc" : "so")).value();
        return make_object(input,
                           options_.relocatable ? embeddable_unit(unit_name(input), code) : image_of(code),
                           host.diagnostics);
    }

    Step make_object(std::size_t input, const std::string& embedded, const std::string& warnings) {
        const Path bitcode = workshop_.file(input, "host.bc");
        const std::string refusals = finish_host_half(
            {.bitcode = bitcode,
             .embedded = embedded,
             .hook = hook_of(unit_name(input)),
             .served_functions = toolchain_.served_functions,
             .system_folders = system_folders(),
             .checked = options_.checked,
             .keeps_lines = std::ranges::any_of(
                 options_.host_flags, [](const std::string& flag) { return flag.starts_with("-g"); })});
        const Step step = refusals.empty()
                              ? clang(host_flags() + Words{"-c", bitcode, "-o", object_of(input)})
                              : Step{false, refusals};
        return {step.succeeded, warnings + step.diagnostics};
    }

    Step compile_device_half(std::size_t input) {
        // A mistake should fault, or loop for ever, as it does on a GPU, and not be optimised away.
        const Words forgiving = {"-fno-strict-aliasing", "-fno-delete-null-pointer-checks",
                                 "-fno-finite-loops", "-fno-strict-return"};
        const Words openmp = options_.uses_openmp ? Words{"-D_OPENMP=201511"} : Words{};
        Step step = clang(source_flags(input, "device") + forgiving + openmp + Words{"-O2"});
        return step.succeeded && !options_.relocatable
                   ? make_shared_object({workshop_.file(input, "device.bc")}, input)
                   : step;
    }

    Step make_shared_object(const std::vector<Path>& bitcode, std::size_t number) {
        const Path object = workshop_.file(number, "kernels.o");
        const std::string refusals = retarget({.bitcode = bitcode,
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
                      object, "-lgcc", "-o", workshop_.file(number, "so")});
    }

    /// Those that -L and -l name.
    std::vector<Path> static_libraries() const {
        std::vector<Path> found;
        for (const std::string& library : options_.linker_flags) {
            for (const std::string& folder : options_.linker_flags) {
                if (library.starts_with("-l") && folder.starts_with("-L")) {
                    found.push_back(Path(folder.substr(2)) / ("lib" + library.substr(2) + ".a"));
                }
            }
        }
        std::erase_if(found, [](const Path& file) {
            std::error_code error;
            return !is_regular_file(file, error);
        });
        return found;
    }

    Step link_device_code(const Units& units, const Path& object) {
        std::vector<Path> bitcode;
        for (const auto& [name, content] : units) {
            bitcode.push_back(Workshop::write(workshop_.file(whole_, name + ".bc"), content));
        }
        std::string source;
        if (!units.empty()) {
            if (Step step = make_shared_object(bitcode, whole_); !step.succeeded) {
                return step;
            }
            source = device_link_source(image_of(read_file(workshop_.file(whole_, "so")).value()), units);
        }
        return clang({"-fPIC", "-c", Workshop::write(workshop_.file(whole_, "c"), source), "-o", object});
    }

    Step combine() {
        if (options_.product == Product::objects) {
            return {};
        }
        Words objects;
        for (std::size_t input = 0; input < whole_; ++input) {
            objects.push_back(object_of(input));
        }
        if (options_.product == Product::archive) {
            std::filesystem::remove(output());
            return workshop_.run(find_program("ar").value_or("/usr/bin/ar"),
                                 Words{"qcs", output()} + objects);
        }
        std::vector<Path> searched = static_libraries();
        std::ranges::copy_if(objects, std::back_inserter(searched), [](const std::string& file) {
            return file.ends_with(".o") || file.ends_with(".a");
        });
        const Units units = unlinked_units(searched);
        if (options_.product == Product::device_link) {
            return link_device_code(units, output());
        }
        if (!units.empty()) {
            objects.push_back(workshop_.file(whole_, "o"));
            if (Step step = link_device_code(units, objects.back()); !step.succeeded) {
                return step;
            }
        }
        return link(objects);
    }

    Step link(const Words& objects) {
        Words flags = {"--driver-mode=g++", "-o", output(), "-L", toolchain_.own_libraries};
        if (options_.checked) {
            flags.push_back(std::string("-Wl,--export-dynamic-symbol=") + call_site_symbol);
        }
        // Warproom's cuBLAS needs Warproom's runtime, which the program meets only when it runs.
        return clang(flags + host_flags() + objects + options_.linker_flags +
                     Words{"-L", toolchain_.cuda_libraries, toolchain_.cuda_runtime,
                           "-Wl,--allow-shlib-undefined,--enable-new-dtags", "-pthread"});
    }

    void write_depfiles() const {
        std::map<Path, std::string> prerequisites; // by output
        for (std::size_t input = 0; options_.wants_depfile && input < whole_; ++input) {
            for (const char* kind : {"host.d", "device.d"}) {
                if (const auto part = read_file(workshop_.file(input, kind))) {
                    const std::size_t start = part->find(':') + 1;
                    prerequisites[options_.output_of(options_.inputs[input])] +=
                        " \\\n" + part->substr(start, part->find_last_not_of('\n') + 1 - start);
                }
            }
        }
        for (const auto& [made, list] : prerequisites) {
            std::string target;
            for (const char letter : made.string()) {
                target += letter == ' ' ? "\\ " : std::string(1, letter);
            }
            Workshop::write(options_.depfile.value_or(Path(made).replace_extension(".d")),
                            options_.depfile_target.value_or(target) + ":" + list + "\n" +
                                (options_.wants_phony_targets ? phony_rules(list) : ""));
        }
    }

    /// With a rule of its own, a header that has been removed does not stop Make.
    static std::string phony_rules(const std::string& list) {
        std::string rules;
        std::istringstream words(list);
        for (std::string word; words >> word;) {
            rules += word == "\\" ? "" : word + (word.ends_with('\\') ? " " : ":\n");
        }
        return rules;
    }

    const Options& options_;
    const Toolchain& toolchain_;
    std::size_t whole_; ///< the number after the inputs', for the files that they share
    Workshop workshop_;
};

} // namespace

bool build_program(const Options& options, const Toolchain& toolchain) {
    return Build(options, toolchain).run();
}

} // namespace warproom::gpu::cpu
