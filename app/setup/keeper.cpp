#include "app/setup/keeper.hpp"

#include "core/failure/failure.hpp"
#include "core/home/installation.hpp"
#include "core/process/capture.hpp"

#include <grp.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <iterator>
#include <sstream>
#include <thread>

namespace warproom::setup {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view flags_key = "WARPROOM_FLAGS=";

Path system_file(const Path& name) {
    return library_folder().parent_path() / name;
}

Path unit_file(const std::string& service) {
    return system_file("systemd/system/warproom-" + service + ".service");
}

Captured run(const std::string& program, std::vector<std::string> arguments) {
    return run_and_capture({.program = program, .arguments = std::move(arguments)});
}

void run_or_fail(const std::string& program, const std::vector<std::string>& arguments) {
    if (const Captured done = run(program, arguments); !done.status.succeeded()) {
        throw Failure(Cause::internal,
                      program + " " + arguments.front() + " " + done.status.describe() + ": " + done.errors);
    }
}

class ActingAs {
public:
    ActingAs(uid_t user, gid_t group) {
        if (::setgroups(0, nullptr) != 0 || ::setegid(group) != 0 || ::seteuid(user) != 0) {
            throw system_failure(Cause::internal, "Could not act as the service's user");
        }
    }
    ActingAs(const ActingAs&) = delete;
    ActingAs& operator=(const ActingAs&) = delete;
    ~ActingAs() {
        if (::seteuid(0) != 0 || ::setegid(0) != 0) {
            std::abort();
        }
    }
};

class SystemdKeeper : public Keeper {
public:
    explicit SystemdKeeper(const std::string& service)
        : Keeper(service, "/etc/default/warproom-" + service), name_("warproom-" + service),
          unit_(name_ + ".service") {}

    bool starts_at_boot() const override { return true; }
    bool can_start() const override {
        // An installer's chroot may see the /run of the system that installs it.
        return std::filesystem::exists("/run/systemd/system") &&
               !run("systemd-detect-virt", {"--quiet", "--chroot"}).status.succeeded();
    }
    Path folder() const override { return system_service_folder(service()); }
    Home home() const override { return Home(system_folder(service())); }

    // The folder's owner, since a site may have given the unit another user.
    void as_service(const std::function<void()>& work) const override {
        struct stat top{};
        if (::stat(system_folder(service()).c_str(), &top) != 0) {
            work(); // it finds nothing
            return;
        }
        const ActingAs owner(top.st_uid, top.st_gid);
        work();
    }

    bool enable() override {
        run_or_fail("systemd-sysusers", {system_file("sysusers.d/" + name_ + ".conf")});
        const Path top = system_folder(service());
        if (!exists(top)) {
            const passwd* user = ::getpwnam(name_.c_str());
            if (user == nullptr ||
                ::chown(make_private_folder(top).c_str(), user->pw_uid, user->pw_gid) != 0) {
                throw system_failure(Cause::internal, "Could not give " + top.string() + " to " + name_);
            }
        }
        if (run("systemctl", {"is-enabled", unit_}).output == "enabled\n") {
            return true;
        }
        // By its path, as systemd does not look under every prefix.
        run_or_fail("systemctl", {"enable", unit_file(service())});
        return false;
    }

    bool is_running() override {
        return can_start() && run("systemctl", {"is-active", unit_}).status.succeeded();
    }

    void restart() override {
        run("systemctl", {"stop", unit_});
        const std::chrono::duration<double> now = std::chrono::system_clock::now().time_since_epoch();
        since_ = "@" + std::to_string(now.count());
        run_or_fail("systemctl", {"start", unit_});
    }

    void stop() override {
        if (can_start()) {
            run("systemctl", {"stop", unit_}); // refused for a unit that was never enabled
        }
        if (run("systemctl", {"is-enabled", unit_}).status.succeeded()) {
            run_or_fail("systemctl", {"disable", unit_});
        }
    }

    std::string log() const override {
        run("journalctl", {"--sync"});
        return run("journalctl", {"--quiet", "--output=cat", "--identifier", name_, "--since", since_})
            .output;
    }
    std::string log_command() const override { return "journalctl -u " + name_; }

private:
    std::string name_;
    std::string unit_;
    std::string since_ = "now";
};

/// Tells a process from a later one with the same id. Empty when there is none, or it has ended.
std::string birth_of(pid_t id) {
    std::string line;
    std::getline(std::ifstream("/proc/" + std::to_string(id) + "/stat"), line);
    std::istringstream fields(line.substr(line.rfind(')') + 1));
    const std::vector<std::string> words(std::istream_iterator<std::string>(fields), {});
    constexpr std::size_t start_time = 19;
    if (words.size() <= start_time || words.front() == "Z") {
        return {};
    }
    std::getline(std::ifstream("/proc/sys/kernel/random/boot_id"), line);
    return line + "/" + words[start_time];
}

class BackgroundKeeper : public Keeper {
public:
    explicit BackgroundKeeper(const std::string& service)
        : Keeper(service, Home::current().settings_folder() / ("warproom-" + service)) {}

    bool starts_at_boot() const override { return false; }
    bool can_start() const override { return true; }
    Path folder() const override { return home().state_folder() / service(); }
    Home home() const override { return Home::current(); }
    void as_service(const std::function<void()>& work) const override { work(); }
    bool enable() override { return exists(folder()); }

    bool is_running() override {
        const Path lock = folder() / (service() == "hub" ? "hub.lock" : "lock");
        return own_process() || (exists(lock) && !LockFile::try_acquire(lock));
    }

    void restart() override {
        stop();
        make_private_folder(home().state_folder());
        std::error_code none;
        std::filesystem::rename(own_file(".log"), own_file(".old.log"), none);
        Command command{.program = installed_program("warproom-" + service()),
                        .arguments = flags(),
                        .folder = "/",
                        .input = Redirect::null(),
                        .output = Redirect::file(own_file(".log")),
                        .errors_join_output = true,
                        .grouping = Grouping::own_session};
        if (const auto root = home().root()) {
            command.environment[home_variable] = *root;
        }
        Process process(command);
        write_file(own_file(".pid"), std::to_string(process.id()) + " " + birth_of(process.id()) + "\n");
        process.detach();
    }

    void stop() override {
        const auto deadline = std::chrono::steady_clock::now() + 30s;
        if (const auto id = own_process()) {
            ::kill(*id, SIGTERM);
        }
        while (const auto id = own_process()) {
            if (std::chrono::steady_clock::now() > deadline) {
                ::kill(*id, SIGKILL);
            }
            std::this_thread::sleep_for(10ms);
        }
        if (is_running()) {
            throw Failure(Cause::conflict,
                          "The " + service() + " in " + folder().string() +
                              " was not started by 'warproom setup'. Stop it where it was started.");
        }
    }

    std::string log() const override { return read_file(own_file(".log")).value_or(""); }
    std::string log_command() const override { return "less " + own_file(".log").string(); }

private:
    // Beside the service's folder, which a restore replaces.
    Path own_file(const char* ending) const { return home().state_folder() / (service() + ending); }

    std::optional<pid_t> own_process() const {
        pid_t id = 0;
        std::string birth;
        std::istringstream(read_file(own_file(".pid")).value_or("")) >> id >> birth;
        return !birth.empty() && birth == birth_of(id) ? std::optional(id) : std::nullopt;
    }
};

} // namespace

Flags Keeper::flags() const {
    Flags flags;
    std::istringstream lines(read_file(flags_file_).value_or(""));
    for (std::string line; std::getline(lines, line);) {
        if (line.starts_with(flags_key)) {
            std::erase_if(line, [](char letter) { return letter == '"' || letter == '\''; });
            std::istringstream words(line.substr(flags_key.size()));
            flags.assign(std::istream_iterator<std::string>(words), {});
        }
    }
    return flags;
}

// An admin may have put other variables there, such as CUDA_VISIBLE_DEVICES.
void Keeper::keep_flags(const Flags& flags) const {
    std::string kept;
    std::istringstream lines(
        read_file(flags_file_)
            .value_or("# The flags of `warproom " + service_ + "`, kept by `warproom setup`."));
    for (std::string line; std::getline(lines, line);) {
        kept += line.starts_with(flags_key) ? "" : line + "\n";
    }
    std::string words;
    for (const std::string& flag : flags) {
        words += (words.empty() ? "" : " ") + flag;
    }
    write_file(flags_file_, kept + std::string(flags_key) + '"' + words + "\"\n",
               starts_at_boot() ? Readers::everyone : Readers::owner);
}

bool suits_systemd(const std::string& service) {
    return !Home::current().root() && exists(unit_file(service)) && find_program("systemctl");
}

std::unique_ptr<Keeper> make_systemd_keeper(const std::string& service) {
    return std::make_unique<SystemdKeeper>(service);
}

std::unique_ptr<Keeper> make_background_keeper(const std::string& service) {
    return std::make_unique<BackgroundKeeper>(service);
}

} // namespace warproom::setup
