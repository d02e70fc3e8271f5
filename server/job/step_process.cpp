#include "server/job/step_process.hpp"

#include "core/home/installation.hpp"
#include "core/lab/naming.hpp"
#include "server/node/inherited_folders.hpp"

#include <fcntl.h>
#include <termios.h>

#include <csignal>
#include <fstream>

namespace warproom::job {
namespace {

using namespace std::chrono_literals;
using node::inherited_folders;

constexpr auto keeper_patience = 25s;

struct Ends {
    Descriptor ours;
    Descriptor theirs;
};

Ends open_pipe(bool they_read) {
    int ends[2];
    if (::pipe2(ends, O_CLOEXEC) != 0) {
        throw system_failure(Cause::internal, "Could not open a pipe");
    }
    Ends pipe{Descriptor(ends[they_read ? 1 : 0]), Descriptor(ends[they_read ? 0 : 1])};
    ::fcntl(pipe.ours.get(), F_SETFL, O_NONBLOCK);
    return pipe;
}

/// A program that sees a terminal shows its lines and prompts at once. The person's own terminal has done the
/// echoing, and will do the rest.
Ends open_terminal() {
    Ends terminal{Descriptor(::posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC | O_NONBLOCK))};
    if (terminal.ours.is_open() && ::unlockpt(terminal.ours.get()) == 0) {
        terminal.theirs = Descriptor(::open(::ptsname(terminal.ours.get()), O_RDWR | O_NOCTTY | O_CLOEXEC));
    }
    termios modes{};
    if (::tcgetattr(terminal.theirs.get(), &modes) != 0) {
        throw system_failure(Cause::internal, "Could not open a terminal");
    }
    modes.c_iflag = modes.c_oflag = 0;
    modes.c_lflag = ICANON;
    ::tcsetattr(terminal.theirs.get(), TCSANOW, &modes);
    return terminal;
}

std::vector<Variable> environment_for(const ServeJob& job, Way way) {
    const std::string& toolkit = job.toolkit;
    const bool is_direct = way == Way::direct;
    std::string libraries = is_direct ? "" : library_folder().string() + ":";
    libraries += inherited_folders("LD_LIBRARY_PATH");
    if (is_direct && !toolkit.empty()) {
        libraries += toolkit + "/lib64:" + toolkit + "/lib:";
    }
    std::vector<Variable> variables{{"PATH", inherited_folders("PATH") +
                                                 (toolkit.empty() ? "" : toolkit + "/bin:") +
                                                 "/usr/local/bin:/usr/bin:/bin"},
                                    {"LD_LIBRARY_PATH", libraries.substr(0, libraries.size() - 1)},
                                    {"CUDA_VISIBLE_DEVICES", is_direct ? job.device.key : ""},
                                    {"PYTHONUNBUFFERED", "1"},
                                    {"PYTHONDONTWRITEBYTECODE", "1"}};
    if (!is_direct) {
        // Older loaders add a file's name to this as it stands.
        variables.push_back({"OCL_ICD_VENDORS", library_folder() / "opencl/"});
    }
    if (job.sandbox) {
        variables.insert(variables.end(), {{"HOME", "/tmp"}, {"USER", "warproom"}, {"LC_CTYPE", "C.UTF-8"}});
    }
    return variables;
}

} // namespace

StepProcess::StepProcess(const ServeJob& job, const Folder& folder, Step step)
    : control_group_(job.sandbox ? job.sandbox->control_group : ""), memory_kills_(count_memory_kills()),
      input_is_terminal_(step.input_is_terminal) {
    start(job, step);
    const std::vector<Variable> ours = environment_for(job, step.way);
    step.environment.insert(step.environment.begin(), ours.begin(), ours.end());
    try {
        for (const auto& [path, file] : folder.files()) {
            send_in_parts(
                file, [this](FilePart part) { keeper.send(KeeperOrder(std::move(part)), keeper_patience); });
        }
        keeper.send(KeeperOrder(Launch{std::move(step), job.sandbox.has_value(), job.most_tasks}),
                    keeper_patience);
        port_number = std::get<Listening>(keeper.receive<KeeperNotice>(keeper_patience)).port;
        launcher = keeper.receive_socket(keeper_patience);
        port = keeper.receive_socket(keeper_patience);
    } catch (const Failure& failure) {
        process_->wait_for(1s);
        std::string printed(500, '\0');
        const ssize_t size = ::read(errors.get(), printed.data(), printed.size());
        printed.resize(static_cast<std::size_t>(std::max<ssize_t>(size, 0)));
        throw Failure(Cause::internal,
                      "The server's sandbox could not start (" +
                          (printed.empty() ? failure.what() : plain_text(printed, printed.size())) +
                          "). Tell its admin, who can see docs/security.md.");
    }
}

void StepProcess::start(const ServeJob& job, const Step& step) {
    std::vector<std::string> words;
    if (!control_group_.empty()) {
        words = {"/bin/sh", "-c", R"(echo 0 >"$0" && exec "$@")", control_group_ + "/cgroup.procs"};
    }
    if (job.sandbox) {
        words.insert(words.end(), job.sandbox->command.begin(), job.sandbox->command.end());
        if (step.way == Way::direct) {
            words.insert(words.end(), job.sandbox->gpu_arguments.begin(), job.sandbox->gpu_arguments.end());
        }
        words.insert(words.end(), {"--remount-ro", "/dev", "--remount-ro", "/"});
    }
    words.insert(words.end(), {installed_program("warproom-job"), "--step"});

    Ends in = step.input_is_terminal ? open_terminal() : open_pipe(true);
    Ends out = step.output_is_terminal ? open_terminal() : open_pipe(false);
    Ends error = open_pipe(false);
    auto [ours, theirs] = Socket::make_pair();
    // A keeper ends its step when it loses the runner, so it is given no signal for that.
    process_.emplace(Command{.program = words.front(),
                             .arguments = {words.begin() + 1, words.end()},
                             .environment = {{"LD_PRELOAD", {}}, {"NVCC_APPEND_FLAGS", {}}},
                             .input = Redirect::to(in.theirs.get()),
                             .output = Redirect::to(out.theirs.get()),
                             .errors = Redirect::to(error.theirs.get()),
                             .descriptor_3 = theirs.descriptor(),
                             .grouping = Grouping::own_session});
    keeper = std::move(ours);
    input = std::move(in.ours);
    output = std::move(out.ours);
    errors = std::move(error.ours);
}

StepProcess::~StepProcess() {
    keeper = {};
    try {
        process_->wait_for(5s);
    } catch (const Failure&) { // NOLINT(bugprone-empty-catch): its own destructor kills it
    }
}

void StepProcess::end_input() {
    // The first Ctrl-D may only end a line.
    if (!input_is_terminal_ || ::write(input.get(), "\4\4", 2) < 0) {
        input = {};
    }
}

std::uint64_t StepProcess::count_memory_kills() const {
    std::ifstream events(control_group_.empty() ? "" : control_group_ + "/memory.events");
    std::string name;
    for (std::uint64_t count = 0; events >> name >> count;) {
        if (name == "oom_kill") {
            return count;
        }
    }
    return 0;
}

} // namespace warproom::job
