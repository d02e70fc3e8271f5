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

/// Where the run's processes leave their reports.
class CheckFolder {
public:
    CheckFolder()
        : path_(std::filesystem::absolute(std::filesystem::temp_directory_path()) / "warproom-XXXXXX") {
        if (::mkdtemp(path_.data()) == nullptr) {
            throw system_failure(Cause::internal, "Could not make the folder " + path_);
        }
    }
    CheckFolder(const CheckFolder&) = delete;
    CheckFolder& operator=(const CheckFolder&) = delete;
    ~CheckFolder() {
        std::error_code ignored;
        std::filesystem::remove_all(path_, ignored);
    }

    const std::string& path() const { return path_; }

    CheckReport read() const {
        CheckReport all;
        for (const Path& file : std::filesystem::directory_iterator(path_)) {
            if (const auto content = file.has_extension() ? std::nullopt : read_file(file)) {
                const auto report = wire::decode<CheckReport>(std::as_bytes(std::span(*content)));
                all.has_launched = all.has_launched || report.has_launched;
                for (const Finding& finding : report.findings) {
                    add_finding(all.findings, finding);
                }
            }
        }
        return all;
    }

private:
    std::string path_;
};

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

} // namespace

api::BuildTarget find_checking_device(HubLink& hub) {
    try {
        api::BuildTarget target = hub.call(api::GetBuildTarget{.device = DevicePreference::cpu});
        say("checking on the CPU device, which is slower and says nothing of a GPU's timings");
        return target;
    } catch (const Failure& failure) {
        if (failure.cause() != Cause::no_device) {
            throw;
        }
        // The hub's remedy for a device of the wrong kind, `--device auto`, would not help here.
        std::string reason = failure.what();
        if (const auto remedy = reason.find("Build and run with"); remedy != std::string::npos) {
            reason.resize(remedy);
            reason += "Ask your instructor for a pool that holds one, or run without --check.";
        }
        throw Failure(Cause::no_device, "--check needs the CPU device. " + reason);
    }
}

int launch_checked(HubLink& hub, const Interruptions& interruptions, Launch what) {
    const CheckFolder folder;
    what.command.environment[check_folder_variable] = folder.path();
    const int status = launch(hub, interruptions, what);

    CheckReport report = folder.read();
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

} // namespace warproom::cli
