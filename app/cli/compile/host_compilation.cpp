#include "app/cli/compile/host_compilation.hpp"

#include "app/cli/compile/build_inputs.hpp"
#include "app/shell_hook/variables.hpp"

#include <unistd.h>

namespace warproom::cli {
namespace {

Command command_for(const Path& tool, const std::vector<std::string>& arguments) {
    return {.program = tool,
            .arguments = arguments,
            .environment = {{shell_variable, {}}},
            .input = Redirect::null(),
            .output = Redirect::to(STDERR_FILENO)};
}

} // namespace

std::string HostCompilation::recipe() const {
    return recipe_of(build_, compiler_, flags());
}

Compiled HostCompilation::build_into(CacheEntry& entry, const Interruptions& interruptions) const {
    const Path draft = entry.begin_build();
    int interruption = 0;
    const auto run = [&](const Path& tool, const Arguments& arguments) {
        const Ending ending = Child(command_for(tool, arguments)).wait(interruptions);
        interruption = ending.interruption;
        return interruption == 0 && ending.status.succeeded();
    };
    Work work{.draft = draft, .program = draft / "program", .run = run};
    const bool has_good_kernels = check_kernels(work);
    if (has_good_kernels && make(work)) {
        for (const Path& source : build_.sources) {
            work.inputs.insert(std::filesystem::absolute(source));
        }
        return {.program = entry.publish(work.program, {work.inputs.begin(), work.inputs.end()})};
    }
    entry.abandon_build();
    if (has_good_kernels && interruption == 0) {
        require_working_compiler(TemporaryFolder().path());
    }
    return {.interruption = interruption};
}

int HostCompilation::build_once(const Path& program) const {
    const TemporaryFolder draft;
    const auto run = [](const Path& tool, const Arguments& arguments) {
        return Process(command_for(tool, arguments)).wait().succeeded();
    };
    Work work{.draft = draft.path(), .program = program, .is_for_job = true, .run = run};
    if (!check_kernels(work)) {
        return exit_failure;
    }
    if (make(work)) {
        return exit_success;
    }
    require_working_compiler(draft.path());
    return exit_failure;
}

HostCompilation::Arguments HostCompilation::host_sources() const {
    Arguments sources(build_.sources.begin(), build_.sources.end());
    std::erase_if(sources, is_kernel_name);
    return sources;
}

/// The device builds them only once the program has a slot, and every platform words its errors differently.
/// Without clang, that is when they are found.
bool HostCompilation::check_kernels(const Work& work) const {
    const std::optional<Path> clang = find_program("clang-19");
    Arguments words(build_.sources.begin(), build_.sources.end());
    std::erase_if(words, std::not_fn(is_kernel_name));
    if (!clang || words.empty()) {
        return true;
    }
    // That target has every extension that a device may.
    words.insert(words.end(), {"-fsyntax-only", "-cl-std=CL1.2", "--target=spir64", "-I."});
    for (const CompilerFlag& flag : build_.flags) {
        if (flag.name == "-D" || flag.name == "-U" || flag.name == "-I" || flag.name == "-w") {
            words.push_back(flag.spelled());
        }
    }
    return work.run(*clang, words);
}

} // namespace warproom::cli
