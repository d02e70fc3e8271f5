#pragma once

#include "app/cli/compile/compiler_flags.hpp"
#include "app/cli/launch/child.hpp"
#include "core/home/home.hpp"

namespace warproom::cli {

/// With these, nvcc links a program that finds Warproom's runtime through LD_LIBRARY_PATH.
inline constexpr const char* forwarding_link_flags = "-cudart shared -Xlinker --enable-new-dtags";

struct Build {
    std::vector<Path> sources;
    std::vector<CompilerFlag> flags;
    api::BuildTarget target;
    bool checked = false; ///< with checks for the CPU device, and with line numbers for a GPU
};

struct Compiled {
    std::optional<Path> program; ///< empty when it did not compile
    int interruption = 0;        ///< the signal that stopped the compiler
};

/// From the cache when it can be. The compiler's messages go to stderr.
Compiled compile(const Build& build, const Home& home, const Interruptions& interruptions);

/// A job's build step. Takes the architecture (0 for the CPU device), "plain", "checked" or "shared" (for
/// a library), the program to make, and sources and flags. Returns 125 if there is no compiler, and 1 if that
/// refuses.
int compile_on_node(const std::vector<std::string>& arguments);

/// NVIDIA's own: from PATH, or else from the toolkit that Warproom was built with or the usual place.
std::optional<Path> find_nvcc();

/// Holds <warproom/random.hpp>, which programs find without flags.
Path bundled_headers_folder();

/// The jar that Java programs are built against. It may be missing.
Path java_library();

} // namespace warproom::cli
