#include "server/node/sandbox.hpp"

#include "core/failure/failure.hpp"

#include <link.h>
#include <unistd.h>

#include <algorithm>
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

/// The system's, and those of the node's own libraries, among which is NVIDIA's driver wherever it lies.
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
    return folders;
}

void show_libraries(Words& words, const fs::path& secrets) {
    fs::path shown;
    for (const fs::path& folder : library_folders()) {
        std::error_code missing;
        const fs::path real = fs::canonical(folder, missing);
        if (missing || (!shown.empty() && is_within(folder, shown))) {
            continue;
        }
        shown = folder;
        add(words, {"--ro-bind", real, folder});
        if (is_within(secrets, real)) {
            const fs::path inside = folder / secrets.lexically_relative(real);
            add(words, {"--tmpfs", inside, "--remount-ro", inside});
        }
    }
    add(words, {"--ro-bind-try", "/etc/ld.so.cache", "/etc/ld.so.cache"});
    add(words, {"--ro-bind-try", "/etc/alternatives", "/etc/alternatives"});
}

void show_gpus(Words& words) {
    for (const fs::directory_entry& entry : fs::directory_iterator("/dev")) {
        if (const std::string name = entry.path().filename(); name.starts_with("nvidia") || name == "dxg") {
            add(words, {"--dev-bind", entry.path(), entry.path()});
        }
    }
    add(words, {"--ro-bind", "/sys", "/sys"});
}

/// Through the environment, not as arguments, so that bubblewrap is without the rest too.
void pass_on_little_environment(EnvironmentChanges& changes) {
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string_view text = *entry;
        const std::string name(text.substr(0, text.find('=')));
        if (name != "LD_LIBRARY_PATH" && name != "WARPROOM_LANES" && !name.starts_with("CUDA_")) {
            changes[name] = std::nullopt;
        }
    }
    changes["HOME"] = "/tmp"; // the driver keeps what it compiles there
}

} // namespace

Command in_sandbox(Command worker, DeviceKind kind, const fs::path& secrets) {
    const std::optional<fs::path> bubblewrap = find_program("bwrap");
    if (!bubblewrap) {
        throw Failure(Cause::not_found,
                      "A shared node runs nothing without its sandbox, and bubblewrap is missing. "
                      "The admin must install the package 'bubblewrap' on the server.");
    }
    Words words{"--unshare-all", "--cap-drop", "ALL", "--as-pid-1", "--die-with-parent"};
    add(words, {"--proc", "/proc", "--dev", "/dev"});
    add(words, {"--size", std::to_string(64 << 20), "--tmpfs", "/tmp", "--chdir", "/tmp"});
    show_libraries(words, fs::weakly_canonical(secrets));
    if (kind == DeviceKind::cuda) {
        show_gpus(words);
    }
    const fs::path program = "/" / worker.program.filename();
    add(words, {"--ro-bind", worker.program, program, "--remount-ro", "/dev", "--remount-ro", "/", program});
    words.insert(words.end(), worker.arguments.begin(), worker.arguments.end());
    words.emplace_back("--confined");

    worker.program = *bubblewrap;
    worker.arguments = std::move(words);
    pass_on_little_environment(worker.environment);
    return worker;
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
