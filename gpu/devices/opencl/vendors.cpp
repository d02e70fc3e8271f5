#include "gpu/devices/opencl/vendors.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <set>

namespace warproom::gpu::opencl {
namespace {

namespace fs = std::filesystem;

constexpr const char* usual_folder = "/etc/OpenCL/vendors";
constexpr const char* nvidia_library = "libnvidia-opencl.so.1";

std::string library_in(const fs::path& icd_file) {
    std::string line;
    std::getline(std::ifstream(icd_file), line);
    return line.substr(0, line.find_last_not_of(" \t\r") + 1);
}

std::vector<std::string> libraries_at(const fs::path& place) {
    std::error_code ignored;
    if (place != usual_folder && !is_directory(place, ignored)) {
        return {place.extension() != ".icd" ? place.string()
                : exists(place, ignored)    ? library_in(place)
                                            : library_in(usual_folder / place)};
    }
    std::set<fs::path> files(fs::directory_iterator(place, ignored), {});
    std::erase_if(files, [](const fs::path& file) { return file.extension() != ".icd"; });
    std::vector<std::string> libraries(files.size());
    std::ranges::transform(files, libraries.begin(), library_in);
    return libraries;
}

bool is_ours(const std::string& library) {
    return fs::path(library).filename().string().starts_with("libwarproom");
}

} // namespace

std::vector<std::string> vendor_libraries() {
    const char* named = std::getenv(vendors_variable);
    const bool is_named = named != nullptr && *named != '\0';
    std::vector<std::string> libraries = libraries_at(is_named ? named : usual_folder);
    // A node that is started inside `warproom shell` inherits that shell's variable.
    if (const bool is_from_shell = std::ranges::any_of(libraries, is_ours); is_from_shell || !is_named) {
        libraries = libraries_at(usual_folder);
        // Containers are often given NVIDIA's library without its .icd file.
        if (std::error_code ignored;
            fs::exists("/dev/nvidiactl", ignored) && std::ranges::count(libraries, nvidia_library) == 0) {
            libraries.insert(libraries.begin(), nvidia_library);
        }
    }
    std::erase_if(libraries, [](const std::string& library) { return library.empty() || is_ours(library); });
    return libraries;
}

} // namespace warproom::gpu::opencl
