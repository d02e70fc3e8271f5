#include "app/lab_access/lab_access.hpp"
#include "app/statistics/reports.hpp"
#include "app/terminal/output.hpp"

#include <algorithm>
#include <cstdio>

namespace warproom::statistics {
namespace {

constexpr int wrong_usage = 2;

constexpr const char* help = R"(How the lab is used
Usage: warproom stats [FILTERS]                    the main figures
       warproom stats GRAPH [FILTERS] [--csv]      the data of one graph
       warproom stats list                         name the graphs

For admins:
       warproom stats token [--revoke]             make the token for Prometheus, or end it
       warproom stats export LOGIN                 print all of one person's data, as JSON
       warproom stats erase LOGIN --yes            delete it, with their account

Filters:
  --from TIME, --to TIME   2026-10-25 or '2026-10-25 14:30', on the lab's clock; a day is taken whole
  --last SPAN              such as 90min, 24h, 7d or 15w
  --term NAME              the time and the courses of an archived term
  --course NAME, --person LOGIN, --exercise ID, --pool NAME
  --machine NAME           a lab PC or a GPU server

Options:
  --steps N                about how many rows a graph over time may have
  --json                   print one JSON object

The desktop's Statistics page draws the graphs, and saves them as PNG, SVG and a term report.)";

void manage_token(const Request& request, HubClient& hub) {
    if (request.has("--revoke")) {
        hub.call(api::RevokeMetricsToken{});
        cli::print(request.has("--json") ? "{}" : "The metrics are closed.");
        return;
    }
    const api::MetricsToken made = hub.call(api::MakeMetricsToken{});
    cli::print(request.has("--json") ? to_json(made) : made.token);
    cli::say(
        "This token reads /metrics and nothing else. It replaces any earlier one, and is not shown again.");
}

void erase_person(const Request& request, HubClient& hub) {
    const api::Erased erased = hub.call(api::ErasePersonData{request.login});
    cli::print(request.has("--json") ? to_json(erased)
                                     : "Erased " + request.login + ", with " + std::to_string(erased.runs) +
                                           (erased.runs == 1 ? " run" : " runs") +
                                           ". Backups made earlier still hold their data.");
}

void carry_out(const std::vector<std::string>& words) {
    if (std::ranges::count(words, "--help") + std::ranges::count(words, "-h") > 0) {
        cli::print(help);
        return;
    }
    const Request request = parse(words);
    if (request.command == "list") {
        list_graphs(request);
        return;
    }
    if (request.command == "erase" && !request.has("--yes")) {
        throw std::invalid_argument("This deletes the account, runs, submissions and marks of '" +
                                    request.login + "' for good. Add --yes to do it.");
    }
    const LabAccess access = LabAccess::open(Home::current(), [] { cli::say("starting the embedded lab"); });
    HubClient hub = access.client();
    hub.set_patience(std::chrono::seconds(60));
    if (request.graph) {
        print_graph(request, hub);
    } else if (request.command == "token") {
        manage_token(request, hub);
    } else if (request.command == "export") {
        std::fputs(hub.call(api::ExportPersonData{request.login}).document.c_str(), stdout);
    } else if (request.command == "erase") {
        erase_person(request, hub);
    } else {
        print_summary(request, hub);
    }
}

} // namespace
} // namespace warproom::statistics

int main(int argc, char** argv) {
    using namespace warproom;
    try {
        statistics::carry_out({argv + 1, argv + argc});
        if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
            throw system_failure(Cause::internal, "Could not write the results");
        }
        return EXIT_SUCCESS;
    } catch (const std::invalid_argument& mistake) {
        cli::say(std::string(mistake.what()) + " See 'warproom stats --help'.");
        return statistics::wrong_usage;
    } catch (const std::exception& failure) {
        cli::say(failure.what());
        return EXIT_FAILURE;
    }
}
