#include "core/home/installation.hpp"

#include "core/failure/failure.hpp"

#include <unistd.h>

namespace warproom {
namespace {

Path find_prefix() {
    std::error_code error;
    const Path program = std::filesystem::read_symlink("/proc/self/exe", error);
    if (error) {
        throw system_failure(Cause::internal, "Could not find where Warproom is installed", error.value());
    }
    const Path above = program.parent_path().parent_path();
    // A build folder keeps its test programs one level down, in tests/bin.
    const bool is_test = above.filename() == "tests" && program.filename().native().ends_with("_test");
    return is_test ? above.parent_path() : above;
}

const Path& prefix() {
    static const Path found = find_prefix();
    return found;
}

} // namespace

Path installed_program(std::string_view name) {
    Path program = prefix() / "bin" / name;
    if (::access(program.c_str(), X_OK) != 0) {
        const bool has_own_package =
            name.ends_with("-hub") || name.ends_with("-node") || name.ends_with("-desktop");
        throw Failure(Cause::not_found,
                      program.string() + " is missing. Build or install this part of Warproom" +
                          (has_own_package ? ": the package " + std::string(name) + "." : "."));
    }
    return program;
}

Path library_folder() {
    return prefix() / "lib" / "warproom";
}

Path shared_data_folder() {
    return prefix() / "share" / "warproom";
}

} // namespace warproom
