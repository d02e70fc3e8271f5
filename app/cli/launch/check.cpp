#include "app/cli/launch/check.hpp"

#include "app/cli/exit_status.hpp"
#include "app/terminal/output.hpp"
#include "core/protocol/findings.hpp"
#include "core/protocol/wire.hpp"

#include <csignal>
#include <cstdio>
#include <fstream>
#include <sstream>

namespace warproom::cli {
namespace {

/// On the server, relative to the program's folder.
constexpr std::string_view server_check_folder = ".check";

/// Adds a file that one of the run's processes has left in the folder for reports.
void add_report(CheckReport& all, const Path& file, const std::string& content) {
    if (!file.has_extension()) {
        const auto report = wire::decode<CheckReport>(std::as_bytes(std::span(content)));
        all.has_launched = all.has_launched || report.has_launched;
        for (const Finding& finding : report.findings) {
            add_finding(all.findings, finding);
        }
    }
}

std::string paragraph(const std::string& text) {
    constexpr std::size_t width = 100;
    std::string lines;
    std::string line = "   ";
    std::istringstream words(text);
    for (std::string word; words >> word;) {
        if (line.size() + word.size() >= width) {
            lines += std::exchange(line, "   ") + "\n";
        }
        line.append(" ").append(word);
    }
    return text.empty() ? "" : lines + line + "\n";
}

/// A line in a compiler's form, and under it the source that it names.
std::string heading(const SourceLine& where, const std::string& text) {
    if (where.file.empty()) {
        return "warproom: " + text + "\n";
    }
    std::ifstream source(where.file);
    std::string code;
    for (std::uint32_t number = 0; number < where.line && source; ++number) {
        code.clear();
        std::getline(source, code);
    }
    code.erase(0, code.find_first_not_of(" \t"));
    code.erase(code.find_last_not_of(" \t\r") + 1);
    return where.text() + ": " + text + "\n" + (code.empty() ? "" : "    | " + code + "\n");
}

std::string describe(const Finding& finding) {
    const std::string times = finding.count == 1 ? "once" : std::to_string(finding.count) + " times";
    const std::string title =
        finding.is_advice ? "advice: " + finding.title : "error: " + finding.title + " (" + times + ")";
    return "\n" + heading(finding.where, title) + paragraph(finding.example) + paragraph(finding.remedy) +
           (finding.note ? heading(finding.note->where, "note: " + finding.note->text) : "");
}

std::string counted(std::size_t count, const std::string& one, const std::string& many) {
    return (count == 0 ? "no" : std::to_string(count)) + " " + (count == 1 ? one : many);
}

/// Returns the status to exit with.
int explain(CheckReport report, int status) {
    for (Finding& finding : report.findings) {
        finding.is_advice = finding.is_advice || (finding.was_heeded && status == exit_success);
    }
    std::ranges::sort(report.findings, {},
                      [](const Finding& each) { return std::tie(each.is_advice, each.where, each.key); });
    std::string text;
    std::size_t advice = 0;
    for (const Finding& finding : report.findings) {
        text += describe(finding);
        advice += finding.is_advice ? 1 : 0;
    }
    static_cast<void>(std::fputs((text.empty() ? text : text + "\n").c_str(), stderr));

    const std::size_t mistakes = report.findings.size() - advice;
    const bool was_cut_short = status == exit_time_limit || status == exit_not_run ||
                               status == exit_by_signal(SIGINT) || status == exit_by_signal(SIGTERM);
    if (mistakes == 0 && !report.has_launched) {
        say("no kernel ran, so there was nothing to check.");
    } else {
        say("the check found " + counted(mistakes, "mistake", "mistakes") +
            (was_cut_short ? " before the run was cut short" : "") +
            (advice == 0 ? "." : ", and has " + counted(advice, "piece", "pieces") + " of advice."));
    }
    return mistakes == 0 || was_cut_short ? status : exit_failure;
}

} // namespace

bool has_checking_device(HubLink& hub) {
    try {
        hub.call(api::GetBuildTarget{.device = DevicePreference::cpu});
        return true;
    } catch (const Failure& failure) {
        if (failure.cause() != Cause::no_device) {
            throw;
        }
        return false;
    }
}

int launch_checked(HubLink& hub, const Interruptions& interruptions, Launch what) {
    const TemporaryFolder folder;
    what.command.environment[check_folder_variable] = std::filesystem::absolute(folder.path());
    const int status = launch(hub, interruptions, what);
    CheckReport report;
    for (const Path& file : std::filesystem::directory_iterator(folder.path())) {
        add_report(report, file, read_file(file).value_or(""));
    }
    return explain(std::move(report), status);
}

int check_on_server(HubLink& hub, ServerRun what) {
    std::optional<CheckReport> report;
    what.launch.command.environment[check_folder_variable] = server_check_folder;
    what.extra_files = {{Path(server_check_folder) / "empty.txt"}};
    what.sift = [&](std::vector<job::File>& files) {
        report.emplace();
        std::erase_if(files, [&](const job::File& file) {
            const bool is_report = Path(file.path).parent_path().filename() == server_check_folder;
            if (is_report) {
                add_report(*report, file.path, file.content);
            }
            return is_report;
        });
    };
    const int status = run_on_server(hub, what);
    return report ? explain(std::move(*report), status) : status;
}

int check_on_gpu(HubLink& hub, ServerRun what) {
    say("checking with compute-sanitizer, on the GPU server");
    Command& command = what.launch.command;
    std::vector<std::string> checked = std::move(command.arguments);
    if (!command.program.empty()) {
        checked.insert(checked.begin(), command.program);
    }
    // Only the program's own output belongs on stdout.
    command.program = "compute-sanitizer";
    command.arguments = {"--error-exitcode=1", "--log-file=/dev/stderr", "--show-backtrace=device",
                         "--print-limit=10"};
    command.arguments.insert(command.arguments.end(), checked.begin(), checked.end());
    return run_on_server(hub, what);
}

} // namespace warproom::cli
