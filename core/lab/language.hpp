#pragma once

// What a program is written for. It follows from its sources and flags, so an exercise need not say.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warproom {

enum class Language {
    cuda,   ///< plain C and C++ too, which CUDA's compilers take
    opencl, ///< a host program in C or C++, with a .cl file or -lOpenCL
    java,
};

/// By its ending: .cu, .cpp, .cc, .cxx, .c, .cl or .java.
bool is_source_name(std::string_view file);

/// OpenCL C, which the program reads and builds as it runs.
bool is_kernel_name(std::string_view file);

/// Each flag is one word, as in "-lOpenCL".
Language language_of(const std::vector<std::string>& sources, const std::vector<std::string>& flags);

/// Why these sources make no program together, in sentences. Empty if they do.
std::optional<std::string> find_clash(const std::vector<std::string>& sources);

/// Whether a run that is recorded as `program` is of the file of this name. Java's go by their main class.
bool is_run_of(std::string_view file, std::string_view program);

/// "CUDA", "OpenCL" or "Java"
std::string language_name(Language language);

} // namespace warproom
