// An OpenCL host program, in C or C++. It needs the system's compiler and loader, and nothing of CUDA.

#include "app/cli/compile/build_inputs.hpp"
#include "app/cli/compile/host_compilation.hpp"
#include "core/process/capture.hpp"

#include <algorithm>
#include <array>
#include <sstream>

namespace warproom::cli {
namespace {

Failure missing_tools() {
    return {Cause::not_found,
            "An OpenCL program needs gcc, g++, and OpenCL's headers and loader, and not all "
            "were found. Install the packages 'g++' and 'ocl-icd-opencl-dev'."};
}

/// Unlike g++, it takes each source for what its ending says.
Path require_gcc() {
    if (const auto gcc = find_program("gcc")) {
        return *gcc;
    }
    throw missing_tools();
}

std::vector<std::string> gcc_flags(const std::vector<CompilerFlag>& flags) {
    constexpr std::array shared{"-D", "-U", "-I", "-O", "-L", "-l", "-std", "-g", "-w", "-m64"};
    std::vector<std::string> words;
    for (const CompilerFlag& flag : flags) {
        if (flag.name == "-Xcompiler") {
            std::istringstream list(flag.value);
            for (std::string word; std::getline(list, word, ',');) {
                words.push_back(word);
            }
        } else if (std::ranges::count(shared, flag.name) > 0) {
            words.push_back(flag.spelled());
        } else {
            throw Failure(Cause::bad_input,
                          flag.name + " is a flag for CUDA, and this is an OpenCL program. Leave it out.");
        }
    }
    words.insert(words.end(), {"-I" + bundled_headers_folder().string(), "-lOpenCL", "-lstdc++", "-lm"});
    return words;
}

class OpenclCompilation : public HostCompilation {
public:
    explicit OpenclCompilation(const Build& build)
        : HostCompilation(build, require_gcc()), flags_(gcc_flags(build.flags)) {}

private:
    Arguments flags() const override { return flags_; }

    bool make(Work& work) const override {
        Arguments objects;
        for (const std::string& source : host_sources()) {
            const std::string stem = work.draft / std::to_string(objects.size());
            if (!work.run(compiler(), with_flags({"-c", source, "-MD", "-o", stem + ".o"}))) {
                return false;
            }
            objects.push_back(stem + ".o");
            read_depfile(stem + ".d", work.inputs);
        }
        add_own_libraries(build().flags, work.inputs);
        objects.insert(objects.end(), {"-o", work.program});
        return work.run(compiler(), with_flags(objects));
    }

    void require_working_compiler(const Path& scratch) const override {
        const Command probe{.program = compiler(),
                            .arguments = {"-xc++", "-", "-o", scratch / "probe", "-lOpenCL", "-lstdc++"}};
        if (!run_and_capture(probe, "#include <CL/cl.h>\nint main() { return clFinish(nullptr); }\n")
                 .status.succeeded()) {
            throw missing_tools();
        }
    }

    Arguments with_flags(Arguments words) const {
        words.insert(words.end(), flags_.begin(), flags_.end());
        return words;
    }

    Arguments flags_;
};

} // namespace

std::unique_ptr<HostCompilation> opencl_compilation(const Build& build) {
    return std::make_unique<OpenclCompilation>(build);
}

} // namespace warproom::cli
