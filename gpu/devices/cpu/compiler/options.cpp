#include "gpu/devices/cpu/compiler/options.hpp"

#include "core/failure/failure.hpp"

#include <algorithm>
#include <array>

namespace warproom::gpu::cpu {

const char* const usage = R"(Usage: warproom-cpu-compiler [FLAGS] FILE... [-o PROGRAM]

Compiles a CUDA program for Warproom's CPU device. FILE is .cu, .cpp, .c, .o, .a or .so.

  -D NAME[=VALUE], -U NAME, -I FOLDER, -L FOLDER, -l LIBRARY, -std=c++NN    as for nvcc
  -O0 to -O3, -g     for host code; kernels are always optimised
  -rdc=true          lets device code use functions and variables of other files
  --depfile FILE     lists the sources and headers read, in Make's form
  --check            adds the checks of 'warproom run --check', which alone can run the program
)";

namespace {

Language language_of(const Path& file) {
    const std::string extension = file.extension();
    if (extension == ".cu") {
        return Language::cuda;
    }
    if (extension == ".cpp" || extension == ".cc" || extension == ".cxx") {
        return Language::cpp;
    }
    if (extension == ".c") {
        return Language::c;
    }
    if (extension == ".o" || extension == ".a" || extension == ".so") {
        return Language::linker_input;
    }
    throw Failure(Cause::bad_input, "Cannot tell what '" + file.string() +
                                        "' holds. Its name must end in .cu, .cpp, .c, .o, .a or .so.");
}

void add_input(Options& options, const Path& file) {
    options.inputs.push_back({file, language_of(file)});
    std::error_code error;
    if (!is_regular_file(file, error)) {
        throw Failure(Cause::bad_input,
                      "There is no file '" + file.string() + "'. Check its name and folder.");
    }
}

void apply_flag(Options& options, const std::string& flag, const std::string& value) {
    if (flag == "-o") {
        options.output = value;
    } else if (flag == "--depfile") {
        options.depfile = value;
    } else if (flag == "-std" || flag == "--std") {
        options.standard = value;
    } else if (flag == "-rdc") {
        if (value != "true" && value != "false") {
            throw Failure(Cause::bad_input, "-rdc is either true or false, not '" + value + "'.");
        }
        options.relocatable = value == "true";
    } else if (flag == "-O") {
        options.host_flags.push_back(flag + value);
    } else if (flag == "-l" || flag == "-L") {
        options.linker_flags.push_back(flag + value);
    } else {
        options.preprocessor_flags.push_back(flag + value);
    }
}

} // namespace

Options parse_options(const Words& arguments) {
    static constexpr std::array<std::string_view, 11> flags = {
        "--depfile", "--std", "-std", "-rdc", "-D", "-U", "-I", "-L", "-l", "-O", "-o"};
    Options options;
    for (auto word = arguments.begin(); word != arguments.end(); ++word) {
        const auto* flag = std::ranges::find_if(flags, [&](auto each) { return word->starts_with(each); });
        if (*word == "--help" || *word == "-h") {
            return {.wants_help = true};
        }
        if (*word == "-g") {
            options.host_flags.push_back(*word);
        } else if (*word == "--check") {
            options.checked = true;
        } else if (!word->starts_with('-')) {
            add_input(options, *word);
        } else if (flag == flags.end()) {
            throw Failure(Cause::bad_input, "The CPU device's compiler has no flag '" + *word +
                                                "'. See --help for those it has.");
        } else if (*word != *flag) {
            const std::size_t start = flag->size() + ((*word)[flag->size()] == '=' ? 1 : 0);
            apply_flag(options, std::string(*flag), word->substr(start));
        } else if (++word != arguments.end()) {
            apply_flag(options, std::string(*flag), *word);
        } else {
            throw Failure(Cause::bad_input, std::string(*flag) + " needs a value after it.");
        }
    }
    if (options.inputs.empty()) {
        throw Failure(Cause::bad_input, "There is nothing to compile. Name at least one file.");
    }
    for (const Input& input : options.inputs) {
        if (std::error_code error; equivalent(input.file, options.output, error)) {
            throw Failure(Cause::bad_input,
                          "The program would overwrite '" + input.file.string() + "'. Give -o another name.");
        }
    }
    return options;
}

} // namespace warproom::gpu::cpu
