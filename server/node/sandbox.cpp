#include "server/node/sandbox.hpp"

#include "core/failure/failure.hpp"
#include "core/home/installation.hpp"
#include "gpu/devices/opencl/vendors.hpp"

#include <link.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <fstream>
#include <set>

namespace warproom::node {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

void add(Words& words, std::initializer_list<std::string> more) {
    words.insert(words.end(), more);
}

bool is_within(const fs::path& path, const fs::path& folder) {
    return std::ranges::mismatch(folder, path).in1 == folder.end();
}

/// The system's, the toolkit, and those of the node's own libraries, among which is NVIDIA's driver wherever
/// it lies.
std::set<fs::path> library_folders() {
    std::set<fs::path> folders{"/bin", "/lib", "/lib64", "/usr/bin", "/usr/lib", "/usr/lib64"};
    ::dl_iterate_phdr(
        [](dl_phdr_info* library, std::size_t, void* found) {
            if (const fs::path file = library->dlpi_name; file.is_absolute()) {
                static_cast<std::set<fs::path>*>(found)->insert(file.lexically_normal().parent_path());
            }
            return 0;
        },
        &folders);
    if (toolkit_folder()) {
        folders.insert(*toolkit_folder());
    }
    return folders;
}

/// Returns where it has covered one of `hidden` with an empty folder, which can still be written to.
Words show_folders(Words& words, const std::set<fs::path>& folders, const std::set<fs::path>& hidden) {
    Words covers;
    fs::path shown;
    for (const fs::path& folder : folders) {
        std::error_code missing;
        const fs::path real = fs::canonical(folder, missing);
        if (missing || (!shown.empty() && is_within(folder, shown))) {
            continue;
        }
        shown = folder;
        // A compiler that is found through /bin looks for its parts from where that leads.
        if (folders.contains("/usr") && folder.parent_path() == "/" && real != folder &&
            is_within(real, "/usr")) {
            add(words, {"--symlink", real, folder});
            continue;
        }
        add(words, {"--ro-bind", real, folder});
        for (const fs::path& each : hidden) {
            if (const fs::path secret = fs::canonical(each, missing); !missing && is_within(secret, real)) {
                covers.push_back(folder / secret.lexically_relative(real));
                add(words, {"--tmpfs", covers.back()});
            }
        }
    }
    add(words, {"--ro-bind-try", "/etc/ld.so.cache", "/etc/ld.so.cache"});
    add(words, {"--ro-bind-try", "/etc/alternatives", "/etc/alternatives"});
    return covers;
}

void seal(Words& words, const Words& covers) {
    for (const std::string& cover : covers) {
        add(words, {"--remount-ro", cover});
    }
}

/// The name in /dev of the GPU with this UUID, as the driver gives it. Empty where it does not.
std::string device_file_of(const std::string& uuid) {
    std::error_code ignored;
    for (const fs::directory_entry& gpu : fs::directory_iterator("/proc/driver/nvidia/gpus", ignored)) {
        std::string facts;
        std::getline(std::ifstream(gpu.path() / "information"), facts, '\0');
        constexpr std::string_view label = "Device Minor:";
        if (const auto minor = facts.find(label);
            minor != std::string::npos && facts.find(uuid) != std::string::npos) {
            return "nvidia" + std::to_string(std::strtol(facts.c_str() + minor + label.size(), nullptr, 10));
        }
    }
    return {};
}

/// With `only`, no other GPU's file.
void show_gpus(Words& words, const std::string& only = {}) {
    for (const fs::directory_entry& entry : fs::directory_iterator("/dev")) {
        const std::string name = entry.path().filename();
        const bool is_other = !only.empty() && name != only && std::isdigit(name.back()) != 0;
        if ((name.starts_with("nvidia") || name == "dxg") && !is_other) {
            add(words, {"--dev-bind", entry.path(), entry.path()});
        }
    }
    add(words, {"--ro-bind", "/sys", "/sys"});
}

fs::path find_bubblewrap() {
    if (const std::optional<fs::path> found = find_program("bwrap")) {
        return *found;
    }
    throw Failure(Cause::not_found,
                  "A shared node runs nothing without its sandbox, and bubblewrap is missing. "
                  "The admin must install the package 'bubblewrap' on the server.");
}

Words isolation() {
    return {"--unshare-all", "--cap-drop", "ALL",   "--as-pid-1", "--die-with-parent",
            "--proc",        "/proc",      "--dev", "/dev"};
}

std::optional<fs::path> find_toolkit() {
    for (const fs::path& nvcc :
         {find_program("nvcc").value_or(""), fs::path(WARPROOM_NVCC), fs::path("/usr/local/cuda/bin/nvcc")}) {
        std::error_code missing;
        fs::path folder = fs::canonical(nvcc, missing).parent_path().parent_path();
        if (!missing && is_directory(folder / "nvvm", missing)) {
            return folder;
        }
    }
    return std::nullopt;
}

/// Through the environment, not as arguments, so that bubblewrap is without the rest too.
void pass_on_little_environment(EnvironmentChanges& changes, bool is_opencl) {
    // Those of OpenCL decide which devices a platform shows.
    const auto is_opencls = [](const std::string& name) {
        return name == gpu::opencl::vendors_variable || name.starts_with("POCL_") ||
               name.starts_with("RUSTICL_") || name.starts_with("ROCR_") || name.starts_with("HSA_");
    };
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string_view text = *entry;
        const std::string name(text.substr(0, text.find('=')));
        if (name != "LD_LIBRARY_PATH" && name != "WARPROOM_LANES" && !name.starts_with("CUDA_") &&
            !(is_opencl && is_opencls(name))) {
            changes[name] = std::nullopt;
        }
    }
    changes["HOME"] = "/tmp"; // the driver keeps what it compiles there
    if (is_opencl) {
        changes["POCL_CACHE_DIR"] = "/tmp/pocl";
        changes["PATH"] = "/usr/bin:/bin";
    }
}

/// A platform keeps its compiler's parts anywhere under /usr, or beside its library.
std::set<fs::path> opencl_folders(const fs::path& library) {
    std::set<fs::path> folders = library_folders();
    folders.insert({"/usr", "/opt/rocm", "/opt/amdgpu", "/opt/intel"});
    std::error_code missing;
    for (const fs::path& file : {library, fs::canonical(library, missing)}) {
        if (file.is_absolute() && file.parent_path() != "/") {
            folders.insert({file.parent_path(), (file.parent_path() / "../share/pocl").lexically_normal()});
        }
    }
    folders.insert(fs::canonical("/opt/rocm", missing));
    folders.erase(fs::path());
    return folders;
}

void show_opencl_device(Words& words, const OwnDevice& device) {
    if (!device.is_gpu()) { // the platform counts its cores and caches there
        add(words, {"--ro-bind-try", "/sys/devices/system", "/sys/devices/system"});
        return;
    }
    show_gpus(words);
    if (device.kind == DeviceKind::opencl) {
        add(words, {"--dev-bind-try", "/dev/kfd", "/dev/kfd"});
        std::error_code missing;
        for (const fs::directory_entry& entry : fs::directory_iterator("/dev/dri", missing)) {
            if (entry.path().filename().string().starts_with("renderD")) { // the others reach the screen
                add(words, {"--dev-bind", entry.path(), entry.path()});
            }
        }
    }
}

/// Debian's JDKs keep their settings in /etc, and do not start without them.
void add_java_settings(std::set<fs::path>& folders, std::set<fs::path>& hidden) {
    std::error_code ignored;
    for (const fs::path& folder : fs::directory_iterator("/etc", ignored)) {
        if (const std::string name = folder.filename();
            name.starts_with("java-") && name.ends_with("-openjdk")) {
            folders.insert(folder);
            hidden.insert(folder / "management"); // where passwords for JMX would be
        }
    }
}

} // namespace

Command in_sandbox(Command worker, const OwnDevice& device, bool is_opencl, const fs::path& secrets) {
    Words words = isolation();
    add(words,
        {"--size", std::to_string((is_opencl ? 512 : 64) << 20), "--tmpfs", "/tmp", "--chdir", "/tmp"});
    if (is_opencl) {
        // The bundled exercises hold their answers.
        seal(words,
             show_folders(words, opencl_folders(device.opencl_library), {secrets, shared_data_folder()}));
        show_opencl_device(words, device);
    } else {
        seal(words, show_folders(words, library_folders(), {secrets}));
        if (device.kind == DeviceKind::cuda) {
            show_gpus(words);
        }
    }
    const fs::path program = "/" / worker.program.filename();
    add(words, {"--ro-bind", worker.program, program, "--remount-ro", "/dev", "--remount-ro", "/", program});
    words.insert(words.end(), worker.arguments.begin(), worker.arguments.end());
    words.emplace_back("--confined");

    worker.program = find_bubblewrap();
    worker.arguments = std::move(words);
    pass_on_little_environment(worker.environment, is_opencl);
    return worker;
}

job::Sandbox job_sandbox(const DeviceDescription& device, const fs::path& secrets,
                         const std::vector<fs::path>& tools) {
    Words words = isolation();
    words.insert(words.begin(), find_bubblewrap());
    for (const char* folder : {"/tmp", job::sandbox_folder, "/dev/shm"}) {
        add(words, {"--size", std::to_string(job::scratch_bytes), "--tmpfs", folder});
    }
    std::set<fs::path> folders = library_folders();
    folders.insert({"/usr", "/sbin", "/opt/nvidia", "/etc/ld.so.conf", "/etc/ld.so.conf.d", "/etc/localtime",
                    "/etc/nvcc.profile", "/etc/python3"});
    folders.insert(tools.begin(), tools.end());
    // The bundled exercises hold their answers.
    std::set<fs::path> hidden{secrets, shared_data_folder()};
    add_java_settings(folders, hidden);
    const Words covers = show_folders(words, folders, hidden);
    const fs::path programs = installed_program("warproom-job").parent_path();
    for (const fs::path& own :
         {programs / "warproom", programs / "warproom-job", programs / "warproom-cpu-compiler",
          programs / "warproom-kernels", library_folder(), shared_data_folder() / "include",
          shared_data_folder() / "java" / "warproom.jar"}) {
        add(words, {"--ro-bind-try", own, own});
    }
    seal(words, covers);
    add(words, {"--chdir", job::sandbox_folder, "--clearenv"});
    if (const char* libraries = std::getenv("LD_LIBRARY_PATH")) {
        add(words, {"--setenv", "LD_LIBRARY_PATH", libraries});
    }
    job::Sandbox sandbox{std::move(words)};
    if (device.kind == DeviceKind::cuda) {
        show_gpus(sandbox.gpu_arguments, device_file_of(device.key));
    }
    return sandbox;
}

const std::optional<fs::path>& toolkit_folder() {
    static const std::optional<fs::path> found = find_toolkit();
    return found;
}

std::optional<std::string> explain_sandbox_failure(const std::string& printed) {
    if (!printed.starts_with("bwrap: ")) {
        return std::nullopt;
    }
    return "A shared node runs nothing without its sandbox, which could not start (" +
           printed.substr(0, printed.find('\n')) +
           "). The admin must allow unprivileged user namespaces on the server; see docs/security.md.";
}

} // namespace warproom::node
