#pragma once

// How a shell changes the commands of a build, so that what they make can use the lab.

#include <functional>
#include <string>
#include <vector>

namespace warproom::cli {

struct NvccCommand {
    std::vector<std::string> words;
    std::vector<std::string> dropped; ///< architectures, as "sm_30"
};

/// Without the architectures that nvcc refuses, and for the `lab`'s if any was dropped or none was named.
/// `oldest_known` asks nvcc, and is called only if need be.
NvccCommand fit_architectures(const std::vector<std::string>& words, const std::vector<int>& lab,
                              const std::function<int()>& oldest_known);

/// A linker's words, with those of each "@FILE" that names a static library in that one's place.
std::vector<std::string> open_response_files(const std::vector<std::string>& words);

/// For nvcc or a linker: with the shared forms of the libraries that are forwarded, in place of the static
/// ones.
std::vector<std::string> link_shared(std::vector<std::string> words);

/// Whether nvcc is asked for something that only NVIDIA's can give, such as PTX or its version.
bool needs_nvidias_nvcc(const std::vector<std::string>& words);

} // namespace warproom::cli
