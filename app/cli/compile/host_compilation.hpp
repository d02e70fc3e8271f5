#pragma once

#include "app/cli/compile/compile.hpp"
#include "app/cli/compile/program_cache.hpp"

#include <functional>
#include <memory>
#include <set>

namespace warproom::cli {

/// The build of a program that holds no device code, and so is the same for every device.
class HostCompilation {
public:
    HostCompilation(const HostCompilation&) = delete;
    HostCompilation& operator=(const HostCompilation&) = delete;
    virtual ~HostCompilation() = default;

    std::string recipe() const;
    // Both throw Failure (not_found) if it is the machine that lacks something, and not the source.
    Compiled build_into(CacheEntry& entry, const Interruptions& interruptions) const;
    /// With no cache, for a job. Returns the status to exit with.
    int build_once(const Path& program) const;

protected:
    using Arguments = std::vector<std::string>;

    /// One attempt at the build.
    struct Work {
        Path draft; ///< an empty folder
        Path program;
        bool is_for_job = false;
        std::function<bool(const Path& tool, const Arguments&)> run; ///< false if it fails
        std::set<Path> inputs; ///< what the program depends on beside its sources
    };

    HostCompilation(const Build& build, Path compiler) : build_(build), compiler_(std::move(compiler)) {}

    const Build& build() const { return build_; }
    const Path& compiler() const { return compiler_; }
    /// Those for the compiler: all but the kernels.
    Arguments host_sources() const;

private:
    virtual Arguments flags() const = 0;
    /// False if it did not compile.
    virtual bool make(Work& work) const = 0;
    /// After that, so that no student is blamed for a broken compiler. Throws Failure (not_found).
    virtual void require_working_compiler(const Path& scratch) const = 0;

    bool check_kernels(const Work& work) const;

    const Build& build_;
    Path compiler_;
};

// Each throws Failure: not_found if its compiler is missing, and bad_input for a flag that it cannot take.
std::unique_ptr<HostCompilation> opencl_compilation(const Build& build);
std::unique_ptr<HostCompilation> java_compilation(const Build& build);

} // namespace warproom::cli
