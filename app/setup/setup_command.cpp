#include "app/cli/words.hpp"
#include "app/setup/commands.hpp"
#include "app/setup/steps.hpp"
#include "app/terminal/output.hpp"
#include "core/home/installation.hpp"
#include "core/process/capture.hpp"

#include <unistd.h>

#include <algorithm>
#include <iostream>

namespace warproom::setup {
namespace {

using namespace cli;

constexpr const char* help = R"(Set a lab up in three steps; doing one twice harms nothing
Usage: warproom setup hub [FLAGS]            1. make this machine the hub, and print the other two lines
       warproom setup server CODE [FLAGS]    2. on each GPU server
       warproom setup pc CODE [FLAGS]        3. on each lab PC
       warproom setup stop hub|server|pc     stop that service for good; its data stays

Run it with sudo, and systemd starts the service at every boot. In a root that has not booted yet, as during an
unattended install, it starts and joins at the first boot. A CODE of - is read from stdin.

FLAGS are those of 'warproom hub', 'node' or 'agent', such as --advertise HOST, --device gpu or --name NAME.
They are kept until you give others.

Options:
  --admin LOGIN       Who you are at the new hub (default: your Unix name)
  --no-flags          Forget the flags that were kept
  --user              Run the service as you, in the background, until the machine restarts
  --ask-for-root      Ask for an administrator's password in a window, where root is needed
  --json              Print one JSON object)";

struct Request {
    std::string step;
    std::optional<std::string> subject; ///< a code, or what to stop
    std::optional<Flags> flags;
    std::optional<std::string> admin;
    bool as_user = false;
    bool asks_for_root = false;
    bool json = false;
};

std::string service_of(const std::string& word) {
    if (word != "hub" && word != "server" && word != "pc") {
        throw WrongUsage("Say hub, server or pc, not '" + word + "'. See 'warproom setup --help'.");
    }
    return word == "server" ? "node" : word == "pc" ? "agent" : "hub";
}

Request parse(Words words) {
    Request request{.step = words.take()};
    Flags flags;
    bool forgets = false;
    while (!words.empty()) {
        if (words.take_flag("--json")) {
            request.json = true;
        } else if (words.take_flag("--user")) {
            request.as_user = true;
        } else if (words.take_flag("--ask-for-root")) {
            request.asks_for_root = true;
        } else if (words.take_flag("--no-flags")) {
            forgets = true;
        } else if (auto login = request.step == "hub" ? words.take_option("--admin") : std::nullopt) {
            request.admin = std::move(login);
        } else if (request.step != "hub" && !request.subject &&
                   (words.peek().starts_with("warproom:") ||
                    (flags.empty() && !words.peek().starts_with("--")))) {
            request.subject = words.take();
        } else {
            flags.push_back(words.take());
        }
    }
    if (forgets || !flags.empty()) {
        request.flags = std::move(flags);
    }
    return request;
}

/// A root that has not booted could not tell of a wrong one later.
void check_flags(const std::string& service, const Flags& flags) {
    const std::string known =
        run_and_capture({.program = installed_program("warproom-" + service), .arguments = {"--help"}})
            .output;
    for (const std::string& word : flags) {
        const std::string flag = word.substr(0, word.find('='));
        const bool is_flag = flag.starts_with('-');
        if (word.empty() || word.find_first_of(" \t\n\"'\\$`") != std::string::npos) {
            throw WrongUsage("'" + word + "' will not do. Leave out spaces, quotes, \\ and $.");
        }
        if (flag.starts_with("--join") || flag == "--embedded" || flag == "--version") {
            throw WrongUsage("'warproom setup' takes no " + flag + ". See 'warproom setup --help'.");
        }
        if ((is_flag && known.find("  " + flag + " ") == std::string::npos) ||
            (!is_flag && &word == flags.data())) {
            throw WrongUsage(
                std::string("Neither 'warproom setup' nor 'warproom ").append(service).append("' knows '") +
                flag + "'. See their --help.");
        }
    }
}

int run_as_root(std::vector<std::string> arguments) {
    const auto pkexec = find_program("pkexec");
    const std::string remedy = " In a terminal, run: sudo warproom setup " + arguments.front();
    if (!pkexec) {
        throw Failure(Cause::forbidden, "This step needs root." + remedy);
    }
    arguments.insert(arguments.begin(), {installed_program("warproom-setup"), "setup"});
    const int status = Process({.program = *pkexec, .arguments = std::move(arguments)}).wait().shell_status();
    if (status == 126 || status == 127) {
        throw Failure(Cause::forbidden, "This step needs root, and did not get it." + remedy);
    }
    return status;
}

void tell_how_long(const Keeper& keeper) {
    if (!keeper.starts_at_boot()) {
        say("The " + keeper.service() +
            " runs until this machine restarts. To have it start at boot, install Warproom's packages and "
            "run this with sudo.");
    }
}

void carry_out_hub(Keeper& keeper, const Request& request) {
    const HubReady ready = set_hub_up(keeper, request.flags, request.admin);
    if (request.json) {
        print(JsonObject()
                  .add("changed", ready.changed)
                  .add("starts_at_boot", keeper.starts_at_boot())
                  .add("hub", ready.address)
                  .add("admin", ready.admin)
                  .add("server_line", ready.server_line)
                  .add("pc_line", ready.pc_line)
                  .text());
    } else if (!ready.address) {
        print("systemd is not running here, so the hub starts at the next boot. Run this again then, for the "
              "lines that servers and PCs need. To start it now without systemd, add --user.");
    } else {
        print(std::string("This machine is ") + (ready.changed ? "now" : "already") + " the hub at " +
              *ready.address + ", and you are signed in as the admin '" + *ready.admin +
              "'.\n\nOn each GPU server, run:\n  " + *ready.server_line + "\n\nOn each lab PC, run:\n  " +
              *ready.pc_line +
              "\n\nThe lines last up to 7 days. Keep them from students. Then give out devices in 'warproom "
              "desktop'.");
    }
    tell_how_long(keeper);
}

void carry_out_machine(Keeper& keeper, const Request& request, const Invitation& invitation) {
    const MachineReady ready = set_machine_up(keeper, invitation, request.flags);
    const std::string hub = invitation.hub.host + ":" + std::to_string(invitation.hub.port);
    const std::string what = request.step == "pc" ? "PC" : "GPU server";
    if (request.json) {
        print(JsonObject()
                  .add("changed", ready.changed)
                  .add("starts_at_boot", keeper.starts_at_boot())
                  .add("hub", hub)
                  .add("joined", ready.name.has_value())
                  .add("name", ready.name)
                  .text());
    } else if (ready.name) {
        print(std::string("This machine is ") + (ready.changed ? "now" : "already") + " the " + what + " '" +
              *ready.name + "' of the lab at " + hub + ".");
    } else if (keeper.can_start()) {
        print("This " + what + " has not joined yet, and will when the hub at " + hub + " answers.");
    } else {
        print("systemd is not running here, so this " + what + " joins the lab at " + hub +
              " at its next boot. To join now without systemd, add --user.");
    }
    if (!ready.obstacle.empty()) {
        say(ready.obstacle + " To watch it: " + keeper.log_command());
    }
    tell_how_long(keeper);
}

Invitation read_code(const std::string& given) {
    std::string code = given;
    if (given == "-") {
        std::getline(std::cin, code, '\0');
    }
    try {
        return parse_invitation(code);
    } catch (const Failure& failure) {
        throw WrongUsage(failure.what());
    }
}

} // namespace

int set_up(const std::vector<std::string>& arguments) {
    if (arguments.empty() ||
        std::ranges::count(arguments, "--help") + std::ranges::count(arguments, "-h") > 0) {
        print(help);
        return exit_success;
    }
    const Request request = parse(Words(arguments));
    const bool stops = request.step == "stop";
    if (stops && (!request.subject || request.flags)) {
        throw WrongUsage("Use 'warproom setup stop hub', 'stop server' or 'stop pc'.");
    }
    const std::string service = service_of(stops ? *request.subject : request.step);
    if (service != "hub" && !request.subject) {
        throw WrongUsage("Give the join code too. 'warproom setup hub', on the hub, prints the whole line.");
    }
    installed_program("warproom-" + service);
    if (request.flags) {
        check_flags(service, *request.flags);
    }

    const bool uses_systemd = !request.as_user && suits_systemd(service);
    const bool serves_all_users = service == "agent" && !Home::current().root();
    if (::geteuid() != 0 && (uses_systemd || serves_all_users)) {
        if (request.asks_for_root) {
            return run_as_root(arguments);
        }
        throw Failure(Cause::forbidden, serves_all_users
                                            ? "A PC's agent serves all of its users. Run this with sudo."
                                            : "Run this with sudo, so that the " + service +
                                                  " starts at boot. Or add --user, to run it as yourself.");
    }
    const auto keeper = uses_systemd ? make_systemd_keeper(service) : make_background_keeper(service);
    if (stops) {
        const bool was_running = keeper->is_running();
        keeper->stop();
        print(request.json ? JsonObject().add("stopped", was_running).text()
              : was_running
                  ? "Stopped the " + service + ". Its data is kept, in " + keeper->folder().string() + "."
                  : "The " + service + " was not running, and will not start at boot.");
    } else if (service == "hub") {
        carry_out_hub(*keeper, request);
    } else {
        carry_out_machine(*keeper, request, read_code(*request.subject));
    }
    return exit_success;
}

} // namespace warproom::setup
