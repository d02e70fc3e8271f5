// Serves one job of a node: as its runner, outside the sandbox, or with --step as a keeper, inside.

#include "server/job/keeper.hpp"
#include "server/job/runner.hpp"

#include <csignal>
#include <cstdio>

int main(int argc, char** argv) {
    using namespace warproom;
    const std::string_view role = argc == 2 ? argv[1] : "";
    if (role != "--job" && role != "--step") {
        static_cast<void>(std::fputs("warproom-job is started by the node. Run 'warproom node'.\n", stderr));
        return 2;
    }
    static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
    try {
        const Socket control(worker_control_descriptor);
        if (role == "--job") {
            job::run_job(control);
        } else {
            job::keep_step(control);
        }
        return EXIT_SUCCESS;
    } catch (const std::exception& error) {
        static_cast<void>(std::fprintf(stderr, "warproom-job: %s\n", error.what()));
        return EXIT_FAILURE;
    }
}
