// The checks of what is installed here: toolkit, driver and sandbox.

#include "app/setup/doctor/checks.hpp"
#include "app/terminal/output.hpp"
#include "core/home/installation.hpp"
#include "core/process/capture.hpp"

#include <dlfcn.h>
#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <sstream>

namespace warproom::setup {
namespace {

using namespace std::chrono_literals;
using Duty = Examination::Duty;

constexpr auto patience = 60s;
constexpr bool is_cuda_12 = std::string_view(WARPROOM_CUDA_MAJOR) == "12";
/// The oldest driver that will do: as cuDriverGetVersion counts, and as NVIDIA names it.
constexpr int least_driver = is_cuda_12 ? 12'040 : 13'000;
constexpr const char* least_driver_name = is_cuda_12 ? "550" : "580";
constexpr int no_device_error = 100;
constexpr int driver_mismatch_error = 803;

bool is_installed(const char* program) {
    try {
        installed_program(program);
        return true;
    } catch (const Failure&) {
        return false;
    }
}

std::string first_word(const Path& file) {
    std::string word;
    std::ifstream(file) >> word;
    return word;
}

/// Where `warproom run` looks, in the same order.
std::optional<Path> find_nvcc() {
    std::vector<Path> candidates{find_program("nvcc").value_or("")};
#ifdef WARPROOM_NVCC
    candidates.emplace_back(WARPROOM_NVCC);
#endif
    candidates.emplace_back("/usr/local/cuda/bin/nvcc");
    const auto found =
        std::ranges::find_if(candidates, [](const Path& file) { return ::access(file.c_str(), X_OK) == 0; });
    return found != candidates.end() ? std::optional(*found) : std::nullopt;
}

/// Empty if the compiler takes a kernel.
std::optional<std::string> try_compiler(const Path& compiler) {
    const TemporaryFolder folder;
    write_file(folder.path() / "kernel.cu", "__global__ void twice(int* value) { *value *= 2; }\n");
    const Captured built = run_and_capture(
        {.program = compiler, .arguments = {"-c", "kernel.cu", "-o", "kernel.o"}, .folder = folder.path()},
        {}, patience);
    return built.status.succeeded() ? std::nullopt : std::optional(first_line(built.errors + built.output));
}

bool has_nvidia_card() {
    std::error_code ignored;
    return std::ranges::any_of(std::filesystem::directory_iterator("/sys/bus/pci/devices", ignored),
                               [](const std::filesystem::directory_entry& card) {
                                   return first_word(card.path() / "vendor") == "0x10de" &&
                                          first_word(card.path() / "class").starts_with("0x03");
                               });
}

Finding examine_driver(Duty duty) {
    const std::string install = std::string("Install NVIDIA's driver, version ") + least_driver_name +
                                " or later, and restart the machine.";
    const Captured asked = run_and_capture(
        {.program = installed_program("warproom-setup"), .arguments = {std::string(ask_driver_command)}}, {},
        patience);
    if (!asked.status.succeeded()) {
        return failed(std::string("NVIDIA's driver ") + (asked.timed_out ? "hung." : "crashed."),
                      "Restart the machine. If that does not help, look for 'Xid' in 'dmesg', and install "
                      "the driver again.");
    }
    int version = 0;
    int error = 0;
    int gpus = 0;
    std::istringstream(asked.output) >> version >> error >> gpus;
    if (version == 0 && has_nvidia_card()) {
        return failed("This machine has an NVIDIA GPU, but no driver for it.", install);
    }
    if (version == 0) {
        const std::string detail =
            "This machine has no NVIDIA GPU or driver, so CUDA runs on its CPU device.";
        return duty == Duty::server
                   ? warning(detail, "If it is meant to have a GPU, check that 'lspci' lists one. " + install)
                   : skipped(detail);
    }
    const std::string cuda =
        "CUDA " + std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
    if (version < least_driver) {
        return failed("NVIDIA's driver is for " + cuda + ", which is too old.", install);
    }
    if (error == driver_mismatch_error) {
        return failed("NVIDIA's library and kernel module are of different versions.",
                      "The driver was upgraded while it was in use. Restart the machine.");
    }
    if (error != 0 || gpus == 0) {
        return failed(error == 0 || error == no_device_error
                          ? "NVIDIA's driver finds no GPU."
                          : "NVIDIA's driver did not start: CUDA error " + std::to_string(error) + ".",
                      "Run 'nvidia-smi', which says why. Check CUDA_VISIBLE_DEVICES, and that /dev/nvidia* "
                      "exist and may be opened.");
    }
    return passed("NVIDIA's driver is for " + cuda + ", and finds " + std::to_string(gpus) +
                  (gpus == 1 ? " GPU." : " GPUs."));
}

std::string mend_namespaces() {
    if (first_word("/proc/sys/kernel/apparmor_restrict_unprivileged_userns") == "1") {
        return "AppArmor withholds user namespaces here. As root: cp " +
               (shared_data_folder() / "warproom.apparmor").string() +
               " /etc/apparmor.d/warproom && apparmor_parser -r /etc/apparmor.d/warproom";
    }
    if (first_word("/proc/sys/kernel/unprivileged_userns_clone") == "0") {
        return "As root: sysctl kernel.unprivileged_userns_clone=1, and put that in /etc/sysctl.d.";
    }
    if (first_word("/proc/sys/user/max_user_namespaces") == "0") {
        return "As root: sysctl user.max_user_namespaces=10000, and put that in /etc/sysctl.d.";
    }
    return "Allow unprivileged user namespaces. A container also needs a seccomp profile that allows them, "
           "and an unmasked /proc.";
}

Finding examine_sandbox() {
    const auto bubblewrap = find_program("bwrap");
    if (!bubblewrap) {
        return failed("bubblewrap is missing.", "Install the package 'bubblewrap'.");
    }
    // Root may always make namespaces, so it borrows the node's user where there is one.
    Command command{.program = *bubblewrap,
                    .arguments = {"--unshare-all", "--unshare-user", "--cap-drop", "ALL", "--ro-bind", "/",
                                  "/", "--proc", "/proc", "--dev", "/dev", "--size", "4096", "--tmpfs",
                                  "/tmp", "/bin/true"},
                    .folder = "/"};
    if (const auto setpriv = find_program("setpriv");
        setpriv && ::geteuid() == 0 && !Home::current().root() && ::getpwnam("warproom-node") != nullptr) {
        command.arguments.insert(command.arguments.begin(), {"--reuid=warproom-node", "--regid=warproom-node",
                                                             "--init-groups", *bubblewrap});
        command.program = *setpriv;
    }
    const Captured tried = run_and_capture(command, {}, patience);
    if (tried.status.succeeded()) {
        return passed("A sandbox starts on this machine.");
    }
    const bool is_old = tried.errors.find("--size") != std::string::npos;
    return failed("A sandbox cannot start: " + first_line(tried.errors),
                  is_old ? "Install bubblewrap 0.7 or later." : mend_namespaces());
}

} // namespace

int ask_driver() {
    int version = 0;
    int error = 0;
    int gpus = 0;
    if (void* driver = ::dlopen("libcuda.so.1", RTLD_NOW)) {
        const auto get_version = reinterpret_cast<int (*)(int*)>(::dlsym(driver, "cuDriverGetVersion"));
        const auto start = reinterpret_cast<int (*)(unsigned)>(::dlsym(driver, "cuInit"));
        const auto count = reinterpret_cast<int (*)(int*)>(::dlsym(driver, "cuDeviceGetCount"));
        if (get_version != nullptr && start != nullptr && count != nullptr && get_version(&version) == 0) {
            error = start(0);
            error = error != 0 ? error : count(&gpus);
        }
    }
    cli::print(std::to_string(version) + " " + std::to_string(error) + " " + std::to_string(gpus));
    return 0;
}

Finding check_toolkit(Examination& examination) {
    if (!is_installed("warproom-cpu-compiler")) {
        return skipped("This machine compiles nothing: it is without the package warproom-client.");
    }
    const std::string install =
        "Install the CUDA Toolkit " WARPROOM_CUDA_MAJOR " (NVIDIA's package cuda-toolkit-" WARPROOM_CUDA_MAJOR
        "), and put its bin folder first in PATH. It needs no GPU or driver.";
    const auto nvcc = find_nvcc();
    if (!nvcc) {
        return examination.duty() == Duty::server
                   ? warning(
                         "There is no nvcc, so this server cannot mark exercises or build for --on-server.",
                         install)
                   : failed("There is no nvcc.", install);
    }
    const std::string printed =
        run_and_capture({.program = *nvcc, .arguments = {"--version"}}, {}, patience).output;
    constexpr std::string_view label = "release ";
    const std::size_t at = printed.find(label);
    if (at == std::string::npos) {
        return failed(nvcc->string() + " does not say its version.", install);
    }
    const std::string release = printed.substr(at + label.size(), printed.find(',', at) - at - label.size());
    if (!release.starts_with(WARPROOM_CUDA_MAJOR ".")) {
        return failed(nvcc->string() + " is of CUDA " + release +
                          ", and Warproom forwards CUDA " WARPROOM_CUDA_MAJOR ".",
                      install);
    }
    if (const auto error = try_compiler(*nvcc)) {
        return failed(
            nvcc->string() + " cannot compile a kernel: " + *error,
            "Install the package g++, in a version that this toolkit supports, or else the toolkit again.");
    }
    if (const auto error = try_compiler(installed_program("warproom-cpu-compiler"))) {
        return warning(
            "nvcc works, but nothing can be compiled for the CPU device or for --check: " + *error,
            "Install the package clang-19, and check WARPROOM_CLANG and CUDA_HOME if they are set.");
    }
    return passed("CUDA " + release + " compiles a kernel, with " + nvcc->string() + ".");
}

Finding check_driver(Examination& examination) {
    return examination.duty() == Duty::none ? skipped("Only a GPU server needs one.")
                                            : examine_driver(examination.duty());
}

Finding check_sandbox(Examination& examination) {
    const Duty duty = examination.duty();
    if (duty == Duty::own_lab) {
        Finding finding = examine_sandbox();
        if (finding.state == Finding::State::failed) {
            finding.state = Finding::State::warning;
            finding.detail += " Your own lab does without; a GPU server cannot.";
        }
        return finding;
    }
    if (duty == Duty::server) {
        return examine_sandbox();
    }
    if (!examination.lab()) {
        return skipped("Only a GPU server needs one.");
    }
    for (const Device& device : examination.lab()->devices) {
        if (device.problem && device.problem->find("sandbox") != std::string::npos) {
            return failed(device.label + ": " + *device.problem,
                          "The admin must run 'sudo warproom doctor' on that server.");
        }
    }
    return passed("No GPU server reports trouble with its sandbox.");
}

} // namespace warproom::setup
