#include "app/cli/words.hpp"
#include "app/setup/commands.hpp"
#include "app/setup/doctor/checks.hpp"
#include "app/terminal/output.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <sstream>

namespace warproom::setup {
namespace {

using namespace cli;
using State = Finding::State;

constexpr const char* help = R"(Check this machine and its way to the lab, and say how to mend what is wrong
Usage: warproom doctor [OPTIONS]

It checks, in this order: toolkit, driver, sandbox, hub, certificate, sign-in, agent, clock, device, server, kernel,
round-trip and bandwidth. The last four share one short run, which is queued and recorded like any other.
On a GPU server, run it with sudo. It exits with 1 if a check fails.

Options:
  --only CHECK,...        Only these
  --device auto|gpu|cpu   Where the kernel runs; auto, the default, prefers a GPU
  --json                  Print one JSON object
  --events                Print a line of JSON for each check, as it ends)";

struct Check {
    std::string name;
    Finding (*make)(Examination&);
};

const std::vector<Check>& all_checks() {
    static const std::vector<Check> checks{{"toolkit", check_toolkit},
                                           {"driver", check_driver},
                                           {"sandbox", check_sandbox},
                                           {"hub", check_hub},
                                           {"certificate", check_certificate},
                                           {"sign-in", check_sign_in},
                                           {"agent", check_agent},
                                           {"clock", check_clock},
                                           {"device", check_device},
                                           {"server", check_server},
                                           {"kernel", check_kernel},
                                           {"round-trip", check_round_trip},
                                           {"bandwidth", check_bandwidth}};
    return checks;
}

std::vector<Check> choose_checks(const std::string& list) {
    std::vector<std::string> known;
    std::ranges::transform(all_checks(), std::back_inserter(known), &Check::name);
    std::vector<std::string> names;
    std::istringstream parts(list + ",");
    for (std::string name; std::getline(parts, name, ',');) {
        if (std::ranges::count(known, name) == 0) {
            throw WrongUsage("There is no check '" + name + "'. Use " + join(known, " or ") + ".");
        }
        names.push_back(name);
    }
    std::vector<Check> chosen = all_checks();
    std::erase_if(chosen, [&](const Check& check) { return std::ranges::count(names, check.name) == 0; });
    return chosen;
}

/// One check's trouble must not keep the others from running.
Finding make(const Check& check, Examination& examination) {
    try {
        return check.make(examination);
    } catch (const std::exception& failure) {
        return failed(failure.what(), "Mend that, and run 'warproom doctor' again.");
    }
}

std::string word_for(State state) {
    constexpr std::array words{"passed", "warning", "failed", "skipped"};
    return words.at(static_cast<std::size_t>(state));
}

JsonObject as_json(const Check& check, const Finding& finding) {
    return JsonObject()
        .add("name", check.name)
        .add("state", word_for(finding.state))
        .add("detail", finding.detail)
        .add("remedy", finding.remedy.empty() ? std::nullopt : std::optional(finding.remedy))
        .add("value", finding.value);
}

void print_finding(const Check& check, const Finding& finding) {
    const std::string word = finding.state == State::failed ? "FAILED" : word_for(finding.state);
    std::printf("%-8s %-12s %s\n", word.c_str(), check.name.c_str(), finding.detail.c_str());
    if (!finding.remedy.empty()) {
        std::printf("%21s To mend it: %s\n", "", finding.remedy.c_str());
    }
}

} // namespace

int examine(const std::vector<std::string>& arguments) {
    std::vector<Check> checks = all_checks();
    DevicePreference device = DevicePreference::automatic;
    bool json = false;
    bool events = false;
    for (Words words(arguments); !words.empty();) {
        if (words.take_flag("--help") || words.take_flag("-h")) {
            print(help);
            return exit_success;
        }
        if (const auto list = words.take_option("--only")) {
            checks = choose_checks(*list);
        } else if (const auto chosen = words.take_device()) {
            device = *chosen;
        } else if (words.take_flag("--json")) {
            json = true;
        } else if (words.take_flag("--events")) {
            events = true;
        } else {
            throw WrongUsage("'warproom doctor' does not know '" + words.peek() + "'. See its --help.");
        }
    }

    Examination examination(device);
    std::vector<JsonObject> findings;
    bool is_well = true;
    for (const Check& check : checks) {
        const Finding finding = make(check, examination);
        is_well = is_well && finding.state != State::failed;
        findings.push_back(as_json(check, finding));
        if (events) {
            print(findings.back().text());
        } else if (!json) {
            print_finding(check, finding);
        }
        std::fflush(stdout);
    }
    if (json && !events) {
        print(JsonObject().add("passed", is_well).add("checks", findings).text());
    }
    return is_well ? exit_success : exit_failure;
}

} // namespace warproom::setup
