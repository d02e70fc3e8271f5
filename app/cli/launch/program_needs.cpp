#include "app/cli/launch/program_needs.hpp"

#include "core/lab/stated_needs.hpp"

#include <fstream>

namespace warproom::cli {

void describe_for_placement(api::QueueRun& request, const Path& process) {
    const std::string prefix = std::string(needs_variable) + "=";
    std::ifstream environment(process / "environ");
    for (std::string entry; std::getline(environment, entry, '\0');) {
        if (entry.starts_with(prefix)) {
            // A device that the program itself has picked stands.
            const auto picked = request.needs ? request.needs->device : std::nullopt;
            request.needs = parse_needs(entry.substr(prefix.size()));
            request.needs->device = picked ? picked : request.needs->device;
            break;
        }
    }
    std::ifstream command(process / "cmdline");
    std::string arguments;
    std::getline(command, arguments, '\0');
    arguments.assign(std::istreambuf_iterator<char>(command), {});
    if (!arguments.empty()) {
        // Enough to tell a few inputs apart, and too little to give an argument away.
        request.arguments = std::to_string(std::hash<std::string>()(arguments) % 100'000);
    }
}

} // namespace warproom::cli
