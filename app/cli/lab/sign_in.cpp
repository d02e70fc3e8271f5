#include "app/cli/exit_status.hpp"
#include "app/cli/lab/commands.hpp"
#include "app/cli/lab/lab_view.hpp"
#include "app/lab_access/lab_access.hpp"

#include <unistd.h>

#include <cstdio>

namespace warproom::cli {
namespace {

/// A code given this way stays out of the shell's history and the list of processes.
std::string read_code() {
    if (::isatty(STDIN_FILENO) != 0) {
        std::fputs("Sign-in code: ", stderr);
    }
    char line[4096];
    while (std::fgets(line, sizeof line, stdin) != nullptr) {
        if (std::string_view(line).find_first_not_of(" \t\r\n") != std::string_view::npos) {
            return line;
        }
    }
    throw WrongUsage("No code was given. Ask your instructor for one, then run 'warproom login CODE'.");
}

} // namespace

void log_in(std::string code, Format format) {
    if (code.empty() || code == "-") {
        code = read_code();
    }
    const Person person = sign_in_with_code(Home::current(), code);
    const HubAddress hub = parse_invitation(code).hub;
    const std::string address = hub.host + ":" + std::to_string(hub.port);
    print(format == Format::json
              ? JsonObject().add("hub", address).add("person", LabView::json(person)).text()
              : "Signed in to " + address + " as " + person.login + " (" + to_string(person.role) + ").");
}

void log_out(Format format) {
    const Home home = Home::current();
    const bool signed_in = read_sign_in(home).has_value();
    remove_sign_in(home);
    print(format == Format::json ? JsonObject().add("signed_out", signed_in).text()
          : signed_in            ? "Signed out. Signing in again takes a new code."
                                 : "You were not signed in.");
}

void stop(Format format) {
    const bool stopped = stop_embedded_lab(Home::current());
    print(format == Format::json ? JsonObject().add("stopped", stopped).text()
          : stopped              ? "Stopped the embedded lab."
                                 : "The embedded lab was not running.");
}

} // namespace warproom::cli
