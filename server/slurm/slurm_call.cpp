#include "server/slurm/slurm_call.hpp"

#include "core/failure/failure.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <csignal>
#include <set>

namespace warproom::slurm {
namespace {

/// Unlike a pipe, a file in memory makes neither side wait for the other.
Descriptor file_in_memory(const std::string& content = {}) {
    Descriptor file(::memfd_create("slurm", MFD_CLOEXEC));
    if (!file.is_open() || ::pwrite(file.get(), content.data(), content.size(), 0) != std::ssize(content)) {
        throw system_failure(Cause::internal, "Could not prepare a command for Slurm");
    }
    return file;
}

std::string content_of(const Descriptor& file) {
    std::string content;
    char block[16384];
    for (ssize_t size = 0; (size = ::pread(file.get(), block, sizeof block, std::ssize(content))) > 0;) {
        content.append(block, static_cast<std::size_t>(size));
    }
    return content;
}

/// sbatch hands its whole environment to the job, and variables such as SQUEUE_PARTITION change the answers.
EnvironmentChanges little_environment(const Site& site) {
    const std::set<std::string> kept{"HOME",       "KRB5CCNAME",        "LOGNAME",   "PATH",
                                     "SLURM_CONF", "SLURM_CONF_SERVER", "SLURM_JWT", "USER"};
    EnvironmentChanges changes;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string_view text = *entry;
        if (const std::string name(text.substr(0, text.find('='))); !kept.contains(name)) {
            changes[name] = std::nullopt;
        }
    }
    changes["SLURM_TIME_FORMAT"] = "%s";
    if (!site.slurm_conf.empty()) {
        changes["SLURM_CONF"] = site.slurm_conf;
    }
    return changes;
}

} // namespace

SlurmCall::SlurmCall(const Site& site, const Request& request)
    : output_(file_in_memory()), errors_(file_in_memory()),
      deadline_(std::chrono::steady_clock::now() + std::chrono::seconds(site.timeout_seconds)) {
    const Descriptor input = file_in_memory(request.input);
    // A cluster's programs are often on a network disk, which can hang. So it is env that looks for them.
    Command command{.program = "/usr/bin/env",
                    .arguments = {Path(site.commands) / request.program},
                    .environment = little_environment(site),
                    .input = Redirect::to(input.get()),
                    .output = Redirect::to(output_.get()),
                    .errors = Redirect::to(errors_.get()),
                    .grouping = Grouping::own_session,
                    .parent_death_signal = SIGKILL};
    command.arguments.insert(command.arguments.end(), request.arguments.begin(), request.arguments.end());
    process_.emplace(command);
}

std::optional<Captured> SlurmCall::answer() {
    if (const auto status = process_->wait_for({})) {
        return Captured{*status, content_of(output_), content_of(errors_), timed_out_};
    }
    if (std::chrono::steady_clock::now() > deadline_) {
        timed_out_ = true;
        process_->signal(SIGKILL);
    }
    return std::nullopt;
}

} // namespace warproom::slurm
