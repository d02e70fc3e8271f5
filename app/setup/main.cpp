#include "app/cli/exit_status.hpp"
#include "app/setup/commands.hpp"
#include "app/setup/doctor/checks.hpp"
#include "app/terminal/output.hpp"

int main(int argc, char** argv) {
    using namespace warproom;
    try {
        const std::string_view command = argc > 1 ? argv[1] : "";
        if (command == setup::ask_driver_command) {
            return setup::ask_driver();
        }
        if (command != "setup" && command != "doctor") {
            throw cli::WrongUsage("Use 'warproom setup' or 'warproom doctor'.");
        }
        return (command == "setup" ? setup::set_up : setup::examine)({argv + 2, argv + argc});
    } catch (const cli::WrongUsage& mistake) {
        cli::say(mistake.what());
        return cli::exit_wrong_usage;
    } catch (const std::exception& failure) {
        cli::say(failure.what());
        return cli::exit_failure;
    }
}
