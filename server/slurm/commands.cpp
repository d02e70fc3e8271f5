#include "server/slurm/commands.hpp"

#include "core/failure/failure.hpp"
#include "core/lab/naming.hpp"

#include <algorithm>
#include <charconv>
#include <sstream>

namespace warproom::slurm {
namespace {

/// For the shell.
std::string quoted(const std::string& word) {
    std::string text = "'";
    for (const char c : word) {
        text += c == '\'' ? std::string(R"('\'')") : std::string(1, c);
    }
    return text + "'";
}

/// A node that fails leaves its last line as the job's comment, as the hub may share no disk with it. `echo`
/// is the shell's own, so the code is in no process's command line.
std::string script_for(const Site& site, const std::string& join_code) {
    std::string node = quoted(site.node) + " --device " + (site.device == DeviceKind::cpu ? "cpu" : "gpu") +
                       " --give-up-after " + std::to_string(site.give_up_seconds);
    for (const std::string& flag : site.node_flags) {
        node += " " + quoted(flag);
    }
    return R"sh(#!/bin/bash
fail() {
    scontrol update "JobId=$SLURM_JOB_ID" "Comment=${1:0:500}"
    exit 1
}
state=$(mktemp -d) || fail "The job could not make a temporary folder."
trap 'rm -rf "$state"' EXIT
log=)sh" + (site.logs.empty() ? R"("$state")" : quoted(site.logs)) +
           R"sh(/warproom-$SLURM_JOB_ID.log
exec >>"$log" 2>&1 || fail "The job could not write $log."
)sh" + site.setup +
           R"sh(
[[ -n ${CUDA_VISIBLE_DEVICES:-} ]] || fail "Slurm did not say in CUDA_VISIBLE_DEVICES which GPUs the job has."
echo )sh" + quoted(join_code) +
           R"sh( >"$state/code"
WARPROOM_HOME=$state )sh" +
           node + R"sh( --join-file "$state/code" --name "slurm-$SLURM_JOB_ID" &
node=$!
trap 'kill -TERM "$node"; wait "$node"; exit' TERM
wait "$node" || fail "$(tail -n 1 "$log" | sed 's/^\(\[[^]]*\] \)*//')"
)sh";
}

std::optional<std::int64_t> whole_number(std::string_view text) {
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

std::vector<std::string> split(const std::string& text, char separator) {
    std::vector<std::string> parts;
    std::istringstream stream(text);
    for (std::string part; std::getline(stream, part, separator);) {
        parts.push_back(part);
    }
    return parts;
}

/// "[days-][hours:]minutes:seconds". Empty for "UNLIMITED" and the like.
std::optional<double> read_span(std::string text) {
    std::ranges::replace(text, '-', ':');
    std::vector<std::string> parts = split(text, ':');
    double seconds = 0;
    for (const int unit : {1, 60, 3600, 86400}) {
        if (!parts.empty()) {
            const auto count = whole_number(parts.back());
            if (!count) {
                return std::nullopt;
            }
            seconds += static_cast<double>(*count) * unit;
            parts.pop_back();
        }
    }
    return text.empty() ? std::nullopt : std::optional(seconds);
}

Sighting read_sighting(const std::string& line) {
    const std::vector<std::string> fields = split(line + "|", '|');
    const auto id = fields.size() >= 8 ? whole_number(fields[1]) : std::nullopt;
    if (!id) {
        throw Failure(Cause::protocol,
                      "squeue printed a line of another form than was asked for: " + plain_text(line, 200));
    }
    std::string comment = fields[7];
    for (std::size_t index = 8; index < fields.size(); ++index) {
        comment += "|" + fields[index];
    }
    return {.id = *id,
            .name = fields[0],
            .state = plain_text(fields[2], 40),
            .left_s = read_span(fields[3]),
            .start = whole_number(fields[4]),
            .host = plain_text(fields[5], 200),
            .reason = plain_text(fields[6], 300),
            .comment = comment == "(null)" ? "" : plain_text(comment, 500)};
}

} // namespace

Request submission(const Site& site, const SlurmSettings& settings, const std::string& job_name,
                   const std::string& join_code) {
    check_slurm_settings(settings);
    std::vector<std::string> words{"--nodes=1",
                                   "--ntasks=1",
                                   "--gres=gpu:" + (settings.gpu_type ? *settings.gpu_type + ":" : "") +
                                       std::to_string(settings.gpus),
                                   "--cpus-per-task=" + std::to_string(settings.cpus),
                                   "--time=" + std::to_string(settings.minutes),
                                   "--chdir=/",
                                   "--output=/dev/null"};
    for (const auto& [flag, value] : {std::pair("--partition=", settings.partition),
                                      {"--account=", settings.account},
                                      {"--qos=", settings.qos}}) {
        if (value) {
            words.push_back(flag + *value);
        }
    }
    if (settings.memory_gib) {
        words.push_back("--mem=" + std::to_string(*settings.memory_gib) + "G");
    }
    // The last of two counts: so the site overrules the pool, and what the hub depends on overrules both.
    words.insert(words.end(), site.sbatch_flags.begin(), site.sbatch_flags.end());
    words.insert(words.end(), {"--parsable", "--no-requeue", "--job-name=" + job_name});
    return {"sbatch", std::move(words), script_for(site, join_code)};
}

Request listing() {
    return {"squeue", {"--me", "--all", "--states=all", "--noheader", "--format=%j|%A|%T|%L|%S|%B|%r|%k"}};
}

Request cancellation(const std::vector<std::int64_t>& ids) {
    Request request{"scancel"};
    for (const std::int64_t id : ids) {
        request.arguments.push_back(std::to_string(id));
    }
    return request;
}

std::string complaint_of(const std::string& program, const Captured& answer) {
    if (answer.timed_out) {
        return program + " did not answer in time.";
    }
    std::string words;
    for (std::string line : split(answer.errors, '\n')) {
        if (const std::string label = program + ": error: "; line.starts_with(label)) {
            line.erase(0, label.size());
        }
        words += (words.empty() || line.empty() ? "" : "; ") + line;
    }
    if (answer.status.code == 127) {
        return program + " was not found. Install Slurm's client on the hub's machine, or set 'commands' in "
                         "slurm.toml.";
    }
    return words.empty() ? program + " " + answer.status.describe() + "."
                         : program + " says: " + plain_text(words, 500) + (words.ends_with('.') ? "" : ".");
}

Receipt read_receipt(const Captured& answer) {
    // A site's wrapper may print a greeting first; a federation adds ";cluster".
    const std::vector<std::string> lines = split(answer.output, '\n');
    if (answer.status.succeeded() && !lines.empty()) {
        if (const auto id = whole_number(lines.back().substr(0, lines.back().find(';')))) {
            return {.id = id};
        }
    }
    const std::string errors = folded(answer.errors);
    const auto is_mentioned = [&](const char* words) { return errors.find(words) != std::string::npos; };
    const bool lost_touch = std::ranges::any_of(
        std::array{"timed out", "unable to contact", "zero bytes", "communication", "connection"},
        is_mentioned);
    return {.is_refusal = answer.status.code.value_or(0) != 0 && !answer.timed_out && !lost_touch,
            .complaint = complaint_of("sbatch", answer)};
}

std::vector<Sighting> read_listing(const Captured& answer, const std::string& prefix) {
    if (!answer.status.succeeded()) {
        throw Failure(Cause::unreachable, complaint_of("squeue", answer));
    }
    std::vector<Sighting> sightings;
    for (const std::string& line : split(answer.output, '\n')) {
        if (line.starts_with(prefix)) {
            sightings.push_back(read_sighting(line));
        }
    }
    return sightings;
}

} // namespace warproom::slurm
