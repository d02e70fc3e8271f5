#include "app/cli/open_lab.hpp"
#include "app/cli/words.hpp"
#include "core/lab/naming.hpp"
#include "core/lab/pool_rules.hpp"
#include "core/lab/timetable.hpp"
#include "core/protocol/slurm/routes.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <functional>
#include <thread>

namespace warproom::slurm {
namespace {

using namespace cli;

constexpr const char* help = R"(Let a pool borrow GPUs from a Slurm cluster, and watch its jobs
Usage: warproom slurm set POOL [OPTIONS]
       warproom slurm list [--json]
       warproom slurm jobs [--watch] [--json]
       warproom slurm release JOB
       warproom slurm remove POOL

'set' makes the pool if need be, and changes only what you name. 'release' gives a job back once its runs have ended.
After 'remove' the pool stays, and borrows no more.

Options:
  --partition NAME    Slurm's partition; 'default' leaves it to Slurm, as for the next four
  --account NAME      The account that is charged
  --qos NAME          The quality of service
  --gpu-type NAME     A type of GPU that the cluster defines, such as a100
  --memory SIZE       The memory of each job, such as 32GiB
  --gpus N            The GPUs of each job (default 1)
  --cpus N            The CPUs of each job (default 4)
  --time-limit TIME   Of each job (default 3h)
  --most-jobs N       At once, pending ones included (default 2)
  --class-jobs N      Held while the timetable gives the pool to anyone (default 1)
  --lead TIME         How long before a class they are submitted (default 10min)
  --queue TIME        How long runs must queue for the pool's devices before a job is added (default 20s)
  --idle TIME         How long a job is kept without a run (default 5min)
  --watch             Go on, and print each change
  --json              Print one JSON object)";

int read_count(const std::string& flag, const std::string& text) {
    int count = 0;
    const char* end = text.data() + text.size();
    if (const auto read = std::from_chars(text.data(), end, count);
        read.ec != std::errc() || read.ptr != end) {
        throw WrongUsage(flag + " takes a whole number, not '" + text + "'.");
    }
    return count;
}

/// Rounded up. The hub says what is too much.
int in_units(double amount, double unit) {
    return static_cast<int>(std::min(std::ceil(amount / unit), 1e9));
}

/// Slurm's users read a bare 90 as minutes, and Warproom's as seconds.
int read_time(const std::string& flag, const std::string& text, double unit_s) {
    if (text.find_first_not_of("0. ") == std::string::npos && !text.empty()) {
        return 0;
    }
    if (text.find_first_not_of("0123456789.:- ") == std::string::npos) {
        throw WrongUsage(flag + " takes a time with its unit, such as 30s, 90min or 2h, not '" + text + "'.");
    }
    const bool is_zero = text == "0s" || text == "0min" || text == "0h";
    return is_zero ? 0 : in_units(parse_duration(text), unit_s);
}

using Change = std::function<void(SlurmSettings&)>;

template <class Field, class Value>
Change assign(Field SlurmSettings::* field, const Value& value) {
    return [=](SlurmSettings& settings) { settings.*field = value; };
}

Change take_change(Words& words) {
    using S = SlurmSettings;
    for (const auto& [flag, field] : {std::pair("--partition", &S::partition),
                                      {"--account", &S::account},
                                      {"--qos", &S::qos},
                                      {"--gpu-type", &S::gpu_type}}) {
        if (const auto name = words.take_option(flag)) {
            return assign(field, name == "default" ? std::nullopt : name);
        }
    }
    for (const auto& [flag, field] : {std::pair("--gpus", &S::gpus),
                                      {"--cpus", &S::cpus},
                                      {"--most-jobs", &S::most_jobs},
                                      {"--class-jobs", &S::class_jobs}}) {
        if (const auto text = words.take_option(flag)) {
            return assign(field, read_count(flag, *text));
        }
    }
    for (const auto& [flag, field, unit_s] : {std::tuple("--time-limit", &S::minutes, 60),
                                              {"--lead", &S::lead_minutes, 60},
                                              {"--queue", &S::queue_seconds, 1},
                                              {"--idle", &S::idle_seconds, 1}}) {
        if (const auto text = words.take_option(flag)) {
            return assign(field, read_time(flag, *text, unit_s));
        }
    }
    if (const auto size = words.take_option("--memory")) {
        return size == "default"
                   ? assign(&S::memory_gib, std::nullopt)
                   : assign(&S::memory_gib, in_units(static_cast<double>(parse_memory(*size)), 1 << 30));
    }
    throw WrongUsage("'warproom slurm set' does not know '" + words.peek() +
                     "'. See 'warproom slurm --help'.");
}

const SlurmPool* find_pool(const api::SlurmStatus& status, const std::string& name) {
    const auto found = std::ranges::find(status.pools, folded(name),
                                         [](const SlurmPool& pool) { return folded(pool.name); });
    return found != status.pools.end() ? &*found : nullptr;
}

void print_pools(const std::vector<SlurmPool>& pools) {
    std::vector<Row> rows;
    rows.reserve(pools.size());
    for (const auto& [id, name, settings] : pools) {
        rows.push_back({name, settings.partition.value_or("-"), settings.account.value_or("-"),
                        settings.qos.value_or("-"),
                        std::to_string(settings.gpus) + " " + settings.gpu_type.value_or("GPU") + ", " +
                            std::to_string(settings.cpus) + " CPU, " +
                            (settings.memory_gib ? std::to_string(*settings.memory_gib) + " GiB, " : "") +
                            format_duration(settings.minutes * 60.0),
                        std::to_string(settings.most_jobs),
                        std::to_string(settings.class_jobs) + ", " + std::to_string(settings.lead_minutes) +
                            " min before",
                        format_duration(settings.queue_seconds), format_duration(settings.idle_seconds)});
    }
    print_table({"POOL", "PARTITION", "ACCOUNT", "QOS", "EACH JOB", "MOST", "FOR A CLASS", "QUEUE", "IDLE"},
                std::move(rows),
                "No pool borrows from Slurm. 'warproom slurm set POOL' makes one that does.");
}

Row row_of(const SlurmJob& job) {
    const char* event = job.state == SlurmState::pending ? "starts "
                        : is_live(job.state)             ? "limit "
                                                         : "ended ";
    return {job.slurm_id ? std::to_string(*job.slurm_id) : "-",
            job.pool,
            std::to_string(job.gpus),
            to_string(job.state),
            job.host.value_or("-"),
            job.until ? event + format_moment(*job.until, machine_time_zone()) : "-",
            job.reason};
}

void tell_problem(const api::SlurmStatus& status) {
    if (status.problem) {
        say(*status.problem);
    }
}

[[noreturn]] void watch(HubClient& hub, api::SlurmStatus shown) {
    for (bool is_away = false;;) {
        std::fflush(stdout);
        std::this_thread::sleep_for(std::chrono::seconds(1));
        try {
            api::SlurmStatus status = hub.call(api::GetSlurm{});
            for (const SlurmJob& job : status.jobs) {
                const auto before = std::ranges::find(shown.jobs, job.id, &SlurmJob::id);
                if (before == shown.jobs.end() || before->state != job.state ||
                    before->reason != job.reason) {
                    std::string line;
                    for (const std::string& cell : row_of(job)) {
                        line += (line.empty() ? "" : "  ") + cell;
                    }
                    print(line);
                }
            }
            if (status.problem != shown.problem) {
                say(status.problem.value_or("Slurm answers again."));
            }
            shown = std::move(status);
            is_away = false;
        } catch (const Failure& failure) {
            if (failure.cause() != Cause::unreachable) {
                throw;
            }
            if (!std::exchange(is_away, true)) {
                say("The hub is not answering. Waiting for it.");
            }
        }
    }
}

void show(Words words, bool shows_jobs) {
    bool json = false;
    bool watches = false;
    while (!words.empty()) {
        if (words.take_flag("--json")) {
            json = true;
        } else if (shows_jobs && words.take_flag("--watch")) {
            watches = true;
        } else {
            throw WrongUsage("'warproom slurm' does not know '" + words.peek() + "' here. See its --help.");
        }
    }
    if (json && watches) {
        throw WrongUsage("--json prints one object, so it cannot go with --watch.");
    }
    HubClient hub = open_lab().client();
    const api::SlurmStatus status = hub.call(api::GetSlurm{});
    if (json) {
        print(to_json(status));
        return;
    }
    if (shows_jobs) {
        std::vector<Row> rows;
        std::ranges::transform(status.jobs, std::back_inserter(rows), row_of);
        print_table({"JOB", "POOL", "GPUS", "STATE", "HOST", "WHEN", "REASON"}, std::move(rows),
                    "The hub has submitted no job yet.");
    } else {
        print_pools(status.pools);
    }
    tell_problem(status);
    if (watches) {
        watch(hub, status);
    }
}

std::string take_subject(Words& words, const std::string& example, bool is_last) {
    if (words.empty() || words.peek().starts_with('-')) {
        throw WrongUsage("Say which, as in 'warproom slurm " + example + "'.");
    }
    std::string subject = words.take();
    if (is_last && !words.empty()) {
        throw WrongUsage("Name one alone, as in 'warproom slurm " + example + "'.");
    }
    return subject;
}

void set(Words words) {
    api::SaveSlurmPool request{take_subject(words, "set campus --partition gpu", false)};
    std::vector<Change> changes;
    bool json = false;
    while (!words.empty()) {
        words.take_flag("--json") ? void(json = true) : changes.push_back(take_change(words));
    }
    HubClient hub = open_lab().client();
    const api::SlurmStatus status = hub.call(api::GetSlurm{});
    if (const SlurmPool* known = find_pool(status, request.name)) {
        request.settings = known->settings;
    }
    for (const Change& change : changes) {
        change(request.settings);
    }
    const SlurmPool saved = hub.call(request);
    json ? print(to_json(saved)) : print_pools({saved});
    tell_problem(status);
}

void remove(Words words) {
    const std::string name = take_subject(words, "remove campus", true);
    HubClient hub = open_lab().client();
    const api::SlurmStatus status = hub.call(api::GetSlurm{});
    const SlurmPool* pool = find_pool(status, name);
    if (pool == nullptr) {
        throw Failure(Cause::not_found,
                      "No pool '" + name +
                          "' borrows from Slurm. 'warproom slurm list' shows those that do.");
    }
    hub.call(api::RemoveSlurmPool{pool->id});
    print("Pool " + pool->name + " borrows no more. Its jobs end once their runs have.");
}

void release(Words words) {
    const std::string id = take_subject(words, "release 4711", true);
    HubClient hub = open_lab().client();
    for (const SlurmJob& job : hub.call(api::GetSlurm{}).jobs) {
        if (is_live(job.state) && job.slurm_id && std::to_string(*job.slurm_id) == id) {
            hub.call(api::ReleaseSlurmJob{job.id});
            print("Job " + id + " ends once its runs have.");
            return;
        }
    }
    throw Failure(Cause::not_found, "The hub has no job '" + id +
                                        "' that is pending or running. 'warproom slurm jobs' shows them.");
}

void carry_out(const std::vector<std::string>& arguments) {
    Words words(arguments);
    if (std::ranges::count(arguments, "--help") + std::ranges::count(arguments, "-h") > 0) {
        print(help);
    } else if (words.take_flag("set")) {
        set(words);
    } else if (words.take_flag("list")) {
        show(words, false);
    } else if (words.take_flag("jobs")) {
        show(words, true);
    } else if (words.take_flag("release")) {
        release(words);
    } else if (words.take_flag("remove")) {
        remove(words);
    } else {
        throw WrongUsage("Say set, list, jobs, release or remove. See 'warproom slurm --help'.");
    }
}

} // namespace
} // namespace warproom::slurm

int main(int argc, char** argv) {
    using namespace warproom::cli;
    try {
        warproom::slurm::carry_out({argv + 1, argv + argc});
        return exit_success;
    } catch (const WrongUsage& mistake) {
        say(mistake.what());
        return exit_wrong_usage;
    } catch (const std::exception& failure) {
        say(failure.what());
        return exit_failure;
    }
}
