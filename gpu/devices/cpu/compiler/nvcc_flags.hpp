#pragma once

// The flags that the compiler takes.

#include <algorithm>
#include <map>
#include <string>

namespace warproom::gpu::cpu {

/// Each flag's short name, and its long one without the dashes.
using Flags = std::map<std::string, std::string>;

// clang-format off
inline const Flags switches = {
    {"-c", "compile"}, {"-dc", "device-c"}, {"-dw", "device-w"}, {"-dlink", "device-link"}, {"-lib", "lib"},
    {"-link", "link"}, {"-shared", "shared"}, {"-g", "debug"}, {"-w", "disable-warnings"}, {"-h", "help"},
    {"-MD", "generate-dependencies-with-compile"}, {"-MMD", "generate-nonsystem-dependencies-with-compile"},
    {"-MP", "generate-dependency-targets"}, {"--check", "check"},
    {"-forward-unknown-to-host-compiler", "forward-unknown-to-host-compiler"},
    {"-forward-unknown-opts", "forward-unknown-opts"}};
inline const Flags settings = {
    {"-o", "output-file"}, {"-D", "define-macro"}, {"-U", "undefine-macro"}, {"-I", "include-path"},
    {"-isystem", "system-include"}, {"-include", "pre-include"}, {"-L", "library-path"}, {"-l", "library"},
    {"-O", "optimize"}, {"-std", "std"}, {"-x", "x"}, {"-rdc", "relocatable-device-code"},
    {"-Xcompiler", "compiler-options"}, {"-Xlinker", "linker-options"}, {"-default-stream", "default-stream"},
    {"-MF", "dependency-output"}, {"-MT", "dependency-target-name"}, {"-optf", "options-file"},
    {"--depfile", "depfile"}};

// These choose a GPU, tune its code, or ask for what clang does anyway.
inline const Flags ignored_switches = {
    {"-G", "device-debug"}, {"-lineinfo", "generate-line-info"}, {"-use_fast_math", "use_fast_math"},
    {"-extended-lambda", "extended-lambda"}, {"-expt-extended-lambda", "expt-extended-lambda"},
    {"-expt-relaxed-constexpr", "expt-relaxed-constexpr"}, {"-m64", "m64"}, {"-v", "verbose"},
    {"-res-usage", "resource-usage"}, {"-src-in-ptx", "source-in-ptx"}, {"-restrict", "restrict"},
    {"-dlto", "dlink-time-opt"}, {"-keep", "keep"}, {"-pg", "profile"}, {"-Wreorder", "Wreorder"},
    {"-extra-device-vectorization", "extra-device-vectorization"},
    {"-allow-unsupported-compiler", "allow-unsupported-compiler"},
    {"-forward-unknown-to-host-linker", "forward-unknown-to-host-linker"},
    {"-Wno-deprecated-declarations", "Wno-deprecated-declarations"},
    {"-Wno-deprecated-gpu-targets", "Wno-deprecated-gpu-targets"}};
inline const Flags ignored_settings = {
    {"-arch", "gpu-architecture"}, {"-code", "gpu-code"}, {"-gencode", "generate-code"}, {"-cudart", "cudart"},
    {"-cudadevrt", "cudadevrt"}, {"-ccbin", "compiler-bindir"}, {"-maxrregcount", "maxrregcount"},
    {"-Xptxas", "ptxas-options"}, {"-Xnvlink", "nvlink-options"}, {"-Xcudafe", "Xcudafe"},
    {"-Xfatbin", "Xfatbin"}, {"-ftz", "ftz"}, {"-fmad", "fmad"}, {"-prec-div", "prec-div"},
    {"-prec-sqrt", "prec-sqrt"}, {"-dopt", "dopt"}, {"-t", "threads"}, {"-m", "machine"}, {"-Werror", "Werror"},
    {"-diag-suppress", "diag-suppress"}, {"-keep-dir", "keep-dir"}};
// clang-format on

/// The short name of the flag that is spelt so; empty if there is none.
inline std::string find_flag(const Flags& flags, const std::string& spelling) {
    const auto found = std::ranges::find_if(
        flags, [&](const auto& each) { return spelling == each.first || spelling == "--" + each.second; });
    return found == flags.end() ? "" : found->first;
}

} // namespace warproom::gpu::cpu
