#include "core/protocol/hub_routes.hpp"
#include "server/hub/start_up.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <csignal>
#include <iostream>

int main(int argc, char** argv) try {
    warproom::HubOptions options;
    CLI::App app("The lab's coordinator: people, machines, pools, assignments and the record of runs.",
                 "warproom hub");
    app.set_version_flag("--version", WARPROOM_VERSION);
    app.add_option("--listen", options.listen,
                   "The IP address to listen on (default: all IPv4; :: adds IPv6)")
        ->option_text("ADDRESS");
    app.add_option("--port", options.port,
                   "The port (default: " + std::to_string(warproom::api::default_port) +
                       "; 0 picks a free one)")
        ->check(CLI::Range(0, 65535))
        ->option_text("N");
    app.add_option("--advertise", options.advertise,
                   "The host name or address that codes give to other machines")
        ->option_text("HOST");
    app.add_option("--ticket-seconds", options.ticket_seconds,
                   "How long a program has to reach its GPU server (default: 60)")
        ->check(CLI::Range(1, 3600))
        ->option_text("N");
    app.add_option("--seat-seconds", options.seat_seconds,
                   "How long someone who does nothing stays seated, or a hand raised (default: 7200)")
        ->check(CLI::Range(1, 7 * 24 * 3600))
        ->option_text("N");
    app.add_option("--connections", options.connections.in_all, "The most that may be open (default: 4096)")
        ->check(CLI::Range(1, 1'000'000))
        ->option_text("N");
    app.add_option("--connections-per-address", options.connections.per_address,
                   "The most from one IP address (default: 2048)")
        ->check(CLI::Range(1, 1'000'000))
        ->option_text("N");
    app.add_flag("--embedded", options.embedded, "Serve one person's own lab, on a free port of loopback");
    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : 2;
    }

    // The hub outlives whoever was reading its output.
    std::signal(SIGPIPE, SIG_IGN);
    warproom::run_hub(options, [](const std::string& url) {
        std::cout << "ready " << url << '\n' << std::flush;
    });
    return 0;
} catch (const std::exception& failure) {
    std::cerr << "warproom hub: " << failure.what() << '\n';
    return 1;
}
